/* The text of a price file, cut into rows of cells. */
#ifndef KBP_SERIES_GRID_H
#define KBP_SERIES_GRID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

enum {
  KBP_GRID_MAX_BYTES = INT32_MAX,
  KBP_GRID_MAX_LINE = 1 << 20,
  KBP_GRID_MAX_COLUMNS = 1 << 14,
  KBP_GRID_PADDING = 72, /* line feeds after the text, for loads of a block */
};

typedef enum {
  KBP_GRID_LARGE_FILE,
  KBP_GRID_LONG_LINE,
  KBP_GRID_MANY_COLUMNS,
} kbp_grid_limit;

/* A row owns `cells` + 1 entries of `starts`, from `first`. Each cell ends one
 * byte before the next entry. */
typedef struct {
  uint32_t first, cells, line;
} kbp_grid_row;

/* All zeros is an empty grid. */
typedef struct {
  char *text;
  size_t length, text_capacity;
  size_t open_line; /* bytes appended since a line end was seen */
  uint32_t *starts;
  size_t start_count, start_capacity;
  kbp_grid_row *rows;
  size_t row_count, row_capacity;
  kbp_grid_limit limit; /* after KBP_TOO_LARGE, which one was passed */
  size_t fault_line;    /* and where, from 1; 0 if that is not known */
} kbp_grid;

typedef struct {
  const char *text;
  size_t length;
} kbp_cell;

void kbp_grid_free(kbp_grid *grid);

/* Adds text. A line far past the limit is refused here, before it is held. */
kbp_status kbp_grid_append(kbp_grid *grid, const char *text, size_t length);

/* Turns the text into UTF-8 with iconv. KBP_INVALID means that the encoding is
 * unknown, or, with a `fault_line`, that the text is not in it. */
kbp_status kbp_grid_decode(kbp_grid *grid, const char *encoding);

/* Finds up to `most` rows, in place of those found before. Lines end in LF, CR
 * or both, and empty rows are left out. On failure the rows so far remain. */
kbp_status kbp_grid_split(kbp_grid *grid, char delimiter, size_t most);

/* The first row from `row` on that has fewer than `least` cells, text in a cell
 * from `most` on, or no digit in `column`; or the number of rows. */
size_t kbp_grid_find_odd(const kbp_grid *grid, size_t row, size_t column,
                         size_t least, size_t most);

/* The cell less the spaces and quotes around it, or a spreadsheet's ="". */
kbp_cell kbp_cell_trim(kbp_cell cell);

/* A trimmed cell; one outside the grid is empty. */
static inline kbp_cell kbp_grid_cell(const kbp_grid *grid, size_t row,
                                     size_t column) {
  if (row >= grid->row_count || column >= grid->rows[row].cells)
    return (kbp_cell){"", 0};
  const uint32_t *start = grid->starts + grid->rows[row].first + column;
  kbp_cell cell = {grid->text + start[0], start[1] - start[0] - 1};
  bool bare = cell.length == 0 ||
              (cell.text[0] > '"' && cell.text[cell.length - 1] > '"');
  return bare ? cell : kbp_cell_trim(cell);
}

#endif
