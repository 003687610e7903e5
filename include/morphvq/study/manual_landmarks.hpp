#pragma once
#include "kernels/device.hpp"
#include "morphvq/parallel/communicator.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

/// Throws SharedInputError for landmarks that cannot be read or lie off their mesh files, so that a
/// run fails before its long work. Collective.
void check_manual_landmarks(const Communicator& comm, const StudyRequest& request,
                            const std::vector<std::string>& names,
                            const std::vector<std::string>& mesh_files);

/// Adds the morphospace `manual`, and the error of carried landmarks. Returns the files that it
/// read. Collective.
std::vector<std::filesystem::path> add_manual_landmarks(const Communicator& comm,
                                                        kernels::Device& device,
                                                        const Store& analysis,
                                                        const StudyRequest& request, Study& study,
                                                        Findings& findings);

}  // namespace morphvq
