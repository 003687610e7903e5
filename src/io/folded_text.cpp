#include "folded_text.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "morphvq/io/text.hpp"

namespace morphvq {

std::string folded_text(std::string_view text) {
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &folded, static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  const std::unique_ptr<void, void (*)(void*)> owner(folded, std::free);
  // A file's name need not be UTF-8.
  return length < 0 ? lower_case(text) : std::string(folded, folded + length);
}

}  // namespace morphvq
