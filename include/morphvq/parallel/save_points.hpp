#pragma once
#include <functional>
#include <string>
#include <vector>

#include "morphvq/base/finite.hpp"
#include "morphvq/parallel/shape_exchange.hpp"

namespace morphvq {

/// Words that change with the members of a type, so that another build's bytes are not unpacked.
template <class T>
[[nodiscard]] std::string layout_of() {
  std::string layout = '(' + std::to_string(sizeof(T));
  if constexpr (Record<T>) {
    const T blank{};
    T::fields(blank, [&]<class Field>(const char* name, const Field&) {
      layout.append(name).append(layout_of<Field>());
    });
  } else if constexpr (requires { typename T::value_type; }) {
    layout += layout_of<typename T::value_type>();
  }
  return layout + ')';
}

/// Refers to the variables that hold a computation's state, so that a job of any number of ranks
/// can take it up. Each is something that a Packer takes.
class StateParts {
 public:
  /// Stands in for a shape's number in the part that all ranks have.
  static constexpr int no_shape = -1;

  struct Part {
    std::function<void(int shape, Packer&)> pack;  ///< Throws NotFinite.
    std::function<void(int shape, Unpacker&)> unpack;
    /// For a part that unpack() completes from elsewhere: whether that will succeed.
    std::function<bool(int shape)> is_available = [](int /*shape*/) { return true; };
  };

  /// Values that are the same on every rank.
  template <class... T>
  StateParts& shared(T&... values) {
    layout_ += (layout_of<T>() + ...);
    (shared_.push_back(part_for([&values](int /*shape*/) -> T& { return values; })), ...);
    return *this;
  }

  /// Tables of which each rank has filled its own shapes.
  template <class... T>
  StateParts& by_shape(ShapeTable<T>&... tables) {
    (by_shape_as(tables, part_for([&tables](int shape) -> T& { return tables[shape]; })), ...);
    return *this;
  }

  /// A table whose entries are packed in a way of their own.
  template <class T>
  StateParts& by_shape_as(ShapeTable<T>& table, Part entries) {
    layout_ += layout_of<ShapeTable<T>>();
    shared_.push_back({[&table](int, Packer& pack) { pack(table.size()); },
                       [&table](int, Unpacker& from) { table.resize(from.take<std::size_t>()); }});
    by_shape_.push_back(std::move(entries));
    return *this;
  }

  [[nodiscard]] const std::vector<Part>& of(int shape) const {
    return shape == no_shape ? shared_ : by_shape_;
  }

  [[nodiscard]] const std::string& layout() const { return layout_; }

  template <class T>
  static void pack_finite(const T& value, Packer& pack) {
    if (!all_finite(value)) throw NotFinite("a number is not finite");
    pack(value);
  }

 private:
  static Part part_for(auto variable) {
    return {[variable](int shape, Packer& pack) { pack_finite(variable(shape), pack); },
            [variable](int shape, Unpacker& unpack) { unpack(variable(shape)); }};
  }

  std::string layout_;
  std::vector<Part> shared_;
  std::vector<Part> by_shape_;
};

/// Lets a long loop outlive its job. This base saves nothing. Members are collective.
///
///     const auto state = StateParts().shared(level).by_shape(deformations);
///     for (saves.restore(state); level < levels; ++level) {
///       saves.offer(state);
class SavePoints {
 public:
  SavePoints() = default;
  virtual ~SavePoints() = default;
  SavePoints(const SavePoints&) = delete;
  SavePoints& operator=(const SavePoints&) = delete;

  /// Fills the state with what an earlier job saved, or returns false and leaves it alone.
  virtual bool restore(const StateParts& /*state*/) const { return false; }

  /// Says that the state is whole, or will be after `complete`. It is saved now and then, and when
  /// the job is told to stop, which then throws Stopped.
  void offer(const StateParts& state, const std::function<void()>& complete = {}) const {
    if (!is_due()) return;
    if (complete) complete();
    save(state);
  }

 private:
  [[nodiscard]] virtual bool is_due() const { return false; }
  virtual void save(const StateParts& /*state*/) const {}
};

}  // namespace morphvq
