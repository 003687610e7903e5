#include "morphvq/study/manual_landmarks.hpp"

namespace morphvq {

void check_manual_landmarks(const Communicator&, const StudyRequest&,
                            const std::vector<std::string>&, const std::vector<std::string>&) {}
void add_manual_landmarks(const Communicator&, kernels::Device&, const Store&, const StudyRequest&,
                          Study&, Findings&) {}

}  // namespace morphvq
