#include "text_cursor.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <limits>

#include "mesh_formats.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

}  // namespace

TextCursor::TextCursor(std::string_view text)
    : begin_(text.data()), next_(begin_), end_(begin_ + text.size()) {
  if (text.starts_with(utf8_byte_order_mark)) next_ += utf8_byte_order_mark.size();
}

bool TextCursor::ends_word(const char* place) const {
  return place == end_ || *place == ' ' || is_line_break(*place) || *place == '\t' ||
         *place == '\\';
}

bool TextCursor::next_word() {
  while (at_line_end() && next_ != end_) skip_line();
  return next_ != end_;
}

bool TextCursor::at_line_end() {
  while (next_ != end_) {
    if (*next_ == '\\') {
      skip_line();
    } else if (*next_ == ' ' || *next_ == '\t') {
      ++next_;
    } else {
      return is_line_break(*next_) || *next_ == '#';
    }
  }
  return true;
}

void TextCursor::skip_line() {
  while (next_ != end_ && !is_line_break(*next_)) ++next_;
  if (next_ != end_) next_ += rest().starts_with("\r\n") ? 2 : 1;
}

std::string_view TextCursor::line() {
  const char* first = next_;
  skip_line();
  return {first, next_};
}

std::string_view TextCursor::word() {
  if (at_line_end()) return {};
  const char* first = next_;
  while (!ends_word(next_)) ++next_;
  return {first, next_};
}

void TextCursor::start_number() {
  if (at_line_end()) {
    if (next_ == end_) throw MeshFault::cut_short("it ends in the middle of a line");
    fail("a number is missing");
  }
  if (*next_ == '+') ++next_;
}

double TextCursor::number() {
  start_number();
  double value = 0;
  const auto [stop, error] = std::from_chars(next_, end_, value);
  if (stop == next_) fail_expecting("a number");
  if (error == std::errc::result_out_of_range) {
    value = std::strtod(std::string(next_, stop).c_str(), nullptr);  // Zero or infinity.
  }
  if (!ends_word(stop)) {
    // Older Windows programs print 1.#QNAN, -1.#IND and 1.#INF.
    if (*stop != '#' || stop[-1] != '.') {
      fail_expecting(*stop == ',' ? "a number with a decimal point" : "a number");
    }
    word();
    return std::numeric_limits<double>::quiet_NaN();
  }
  next_ = stop;
  return value;
}

std::int64_t TextCursor::integer() {
  constexpr std::int64_t limit = std::int64_t{1} << 32U;
  start_number();
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(next_, end_, value);
  if (error != std::errc{} || (!ends_word(stop) && *stop != '/')) fail_expecting("a whole number");
  if (value < -limit || value > limit) fail_expecting("a smaller count or index");
  next_ = stop;
  while (!ends_word(next_)) ++next_;
  return value;
}

void TextCursor::fail_expecting(std::string_view expected) {
  const std::string_view found = word();
  if (next_ == end_) throw MeshFault::cut_short("it ends in the middle of a number");
  fail(fmt::format("expected {} and found {}", expected, excerpt(found)));
}

void TextCursor::fail(const std::string& cause) const {
  throw MeshFault(fmt::format("line {}: {}", line_count({begin_, next_}), cause));
}

}  // namespace morphvq
