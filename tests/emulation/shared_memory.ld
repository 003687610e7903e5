/* Gathers the variables that language.hpp tags as __shared__, so that they can be poisoned. */
SECTIONS {
  .static_shared (NOLOAD) : ALIGN(16) {
    static_shared_begin = .;
    *(.bss.*B12block_shared*)
    . = ALIGN(16);
    static_shared_end = .;
  }
} INSERT BEFORE .bss;
