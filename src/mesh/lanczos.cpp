#include "lanczos.hpp"

#include <fmt/core.h>
#include <slepceps.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

namespace morphvq {
namespace {

/// The relative residual. Eigenvalues are good to its square, and most vectors far beyond it.
constexpr double residual_tolerance = 1e-6;
constexpr int most_restarts = 200;

void check_petsc(PetscErrorCode code) {
  if (code != 0) {
    throw std::runtime_error(fmt::format("the eigensolver failed with PETSc error {}", code));
  }
}

/// SLEPc for the length of one solve, so that it carries nothing over and has ended before MPI
/// does.
class SlepcSession {
 public:
  SlepcSession() {
    // Starting is collective over this communicator, and other ranks may have no mesh to solve.
    PETSC_COMM_WORLD = MPI_COMM_SELF;
    static std::array<std::string, 3> words{"morphvq", "-skip_petscrc", "-no_signal_handler"};
    static std::array<char*, 4> pointers{words[0].data(), words[1].data(), words[2].data()};
    int count = words.size();
    char** arguments = pointers.data();
    check_petsc(SlepcInitialize(&count, &arguments, nullptr, nullptr));
    check_petsc(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));  // Prints no stack.
  }
  SlepcSession(const SlepcSession&) = delete;
  SlepcSession& operator=(const SlepcSession&) = delete;
  ~SlepcSession() {
    PetscPopErrorHandler();
    SlepcFinalize();
  }
};

template <class Handle, PetscErrorCode (*destroy)(Handle*)>
struct PetscOwner {
  Handle handle = nullptr;

  PetscOwner() = default;
  PetscOwner(const PetscOwner&) = delete;
  PetscOwner& operator=(const PetscOwner&) = delete;
  ~PetscOwner() { destroy(&handle); }
};

PetscErrorCode multiply_shell(Mat shell, Vec in, Vec out) {
  PetscFunctionBeginUser;
  SymmetricOperator* A = nullptr;
  PetscInt size = 0;
  const double* x = nullptr;
  double* y = nullptr;
  PetscCall(MatShellGetContext(shell, &A));
  PetscCall(VecGetSize(in, &size));
  PetscCall(VecGetArrayRead(in, &x));
  PetscCall(VecGetArray(out, &y));
  (*A)({x, size}, {y, size});
  PetscCall(VecRestoreArray(out, &y));
  PetscCall(VecRestoreArrayRead(in, &x));
  PetscFunctionReturn(0);
}

void configure_solver(EPS solver, int size, int count) {
  check_petsc(EPSSetProblemType(solver, EPS_HEP));
  check_petsc(EPSSetType(solver, EPSKRYLOVSCHUR));
  check_petsc(EPSSetWhichEigenpairs(solver, EPS_LARGEST_REAL));
  // Orthogonalising costs more than restarting, so the basis is kept short.
  const int basis_size = std::min(size, count + count / 8 + 20);
  check_petsc(EPSSetDimensions(solver, count, basis_size, PETSC_DEFAULT));
  check_petsc(EPSSetTolerances(solver, residual_tolerance, most_restarts));
  // One pass multiplies the basis's error by the Lanczos polynomial's value at zero. That stays
  // small while zero lies amid eigenvalues too many to be resolved. Otherwise, repeat the pass
  // whenever it removes much of a vector.
  const double repeat_below = size > 20 * count + 400 ? 0.1 : 1;
  BV basis = nullptr;
  check_petsc(EPSGetBV(solver, &basis));
  check_petsc(BVSetOrthogonalization(basis, BV_ORTHOG_CGS, BV_ORTHOG_REFINE_IFNEEDED, repeat_below,
                                     BV_ORTHOG_BLOCK_GS));
}

Eigenpairs converged_pairs(EPS solver, int size, int count) {
  PetscInt converged = 0;
  check_petsc(EPSGetConverged(solver, &converged));
  if (converged < count) {
    throw std::runtime_error(fmt::format("only {} of {} eigenvectors converged", converged, count));
  }
  Eigenpairs pairs{VectorD(count), Eigen::MatrixXd(size, count)};
  for (int k = 0; k < count; ++k) {
    PetscOwner<Vec, VecDestroy> column;
    check_petsc(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size, pairs.vectors.col(k).data(),
                                      &column.handle));
    check_petsc(EPSGetEigenpair(solver, k, &pairs.values[k], nullptr, column.handle, nullptr));
  }
  return pairs;
}

}  // namespace

Eigenpairs largest_eigenpairs(SymmetricOperator A, const VectorD& start, int count) {
  const auto size = static_cast<int>(start.size());
  const SlepcSession session;
  PetscOwner<Mat, MatDestroy> shell;
  check_petsc(MatCreateShell(PETSC_COMM_SELF, size, size, size, size, &A, &shell.handle));
  check_petsc(
      MatShellSetOperation(shell.handle, MATOP_MULT, reinterpret_cast<void (*)()>(multiply_shell)));
  PetscOwner<EPS, EPSDestroy> solver;
  check_petsc(EPSCreate(PETSC_COMM_SELF, &solver.handle));
  check_petsc(EPSSetOperators(solver.handle, shell.handle, nullptr));
  configure_solver(solver.handle, size, count);
  PetscOwner<Vec, VecDestroy> first;
  check_petsc(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size, start.data(), &first.handle));
  check_petsc(EPSSetInitialSpace(solver.handle, 1, &first.handle));
  check_petsc(EPSSolve(solver.handle));
  return converged_pairs(solver.handle, size, count);
}

}  // namespace morphvq
