#pragma once
#include "morphvq/pipeline/stages.hpp"

namespace morphvq {

/// Keeps flagged specimens, and those that were posed alone, from moving the others. The model is
/// built without them, and they are fitted to it like the rest. Nothing is set aside if too few
/// would be left, or if the run is not anchored and so has no panel to fit them to.
class SetAside {
 public:
  SetAside(const Job& job, const RunState& screened);

  [[nodiscard]] bool is_empty() const { return without_.size() == with_.size(); }
  [[nodiscard]] const Job& without() const { return without_; }
  /// The same shapes under the same numbers, followed by those that were set aside.
  [[nodiscard]] const Job& with() const { return with_; }

  /// The part of a graph of all shapes that is left in without(), under its numbers.
  [[nodiscard]] FittedGraph among_modelled(const FittedGraph& graph) const;

  /// Extends the state of without() to with(), carrying their poses into the model's frame.
  /// Collective.
  void rejoin(const RunState& screened, RunState& state) const;

 private:
  struct Order {
    Indices shapes;  ///< Their numbers at the screening.
    int modelled = 0;
  };
  [[nodiscard]] static Order order_of(const Job& job, const RunState& screened);
  void match_pseudolandmarks(RunState& state) const;

  Order order_;
  Job without_;
  Job with_;
};

}  // namespace morphvq
