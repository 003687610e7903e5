#pragma once

namespace morphvq {

/// The most resident memory that this process has had, in MiB, or 0 if the system does not say.
/// Unlike getrusage(), it leaves out that of the R or Python session that started the program.
[[nodiscard]] double peak_mib();

}  // namespace morphvq
