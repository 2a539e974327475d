#include "series/grid.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "series/word.h"

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

void kbp_grid_free(kbp_grid *grid) {
  free(grid->text);
  free(grid->starts);
  free(grid->rows);
  *grid = (kbp_grid){0};
}

static kbp_status refuse(kbp_grid *grid, kbp_grid_limit limit, size_t line) {
  grid->limit = limit;
  grid->fault_line = line;
  return KBP_TOO_LARGE;
}

static bool is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

static size_t count_line_ends(const char *from, const char *end) {
  size_t count = 0;
  for (; from < end; from++)
    count += *from == '\n' || (*from == '\r' && from[1] != '\n');
  return count;
}

static size_t last_line(const kbp_grid *grid) {
  if (!grid->text)
    return 1;
  return 1 + count_line_ends(grid->text, grid->text + grid->length);
}

kbp_status kbp_grid_append(kbp_grid *grid, const char *text, size_t length) {
  if (length > KBP_GRID_MAX_BYTES - grid->length)
    return refuse(grid, KBP_GRID_LARGE_FILE, 0);
  bool ends = memchr(text, '\n', length) || memchr(text, '\r', length);
  grid->open_line = ends ? 0 : grid->open_line + length;
  if (grid->open_line > KBP_GRID_MAX_LINE)
    return refuse(grid, KBP_GRID_LONG_LINE, last_line(grid));
  size_t needed = grid->length + length + KBP_GRID_PADDING;
  char *grown = kbp_grow(grid->text, &grid->text_capacity, needed, 1);
  if (!grown)
    return KBP_NOMEM;
  grid->text = grown;
  memcpy(grown + grid->length, text, length);
  grid->length += length;
  memset(grown + grid->length, '\n', KBP_GRID_PADDING);
  return KBP_OK;
}

static kbp_status convert(iconv_t converter, const kbp_grid *from,
                          kbp_grid *to) {
  char *next = from->text, piece[1 << 14];
  for (size_t left = from->length; left > 0;) {
    char *end = piece;
    size_t room = sizeof piece;
    bool failed = iconv(converter, &next, &left, &end, &room) == (size_t)-1 &&
                  errno != E2BIG;
    kbp_status status = kbp_grid_append(to, piece, sizeof piece - room);
    if (status != KBP_OK)
      return status;
    if (failed) {
      to->fault_line = last_line(to);
      return KBP_INVALID;
    }
  }
  return KBP_OK;
}

kbp_status kbp_grid_decode(kbp_grid *grid, const char *encoding) {
  grid->fault_line = 0;
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1)
    return KBP_INVALID;
  kbp_grid decoded = {0};
  kbp_status status = convert(converter, grid, &decoded);
  iconv_close(converter);
  kbp_grid_free(grid);
  *grid = decoded;
  return status;
}

enum { BLOCK = 64 };

typedef struct {
  const char *next, *end;
  const char *block; /* of text, in which the next cell's end is sought */
  uint64_t marks;    /* a bit for each delimiter or line end left in it */
  size_t line;
  char delimiter;
} cursor;

static inline void mark_block(cursor *at, const char *block) {
  at->block = block;
  at->marks = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < BLOCK; i += sizeof(kbp_bytes)) {
    kbp_bytes bytes = kbp_bytes_load(block + i);
    kbp_bytes ends = (kbp_bytes)((bytes == (unsigned char)at->delimiter) |
                                 (bytes == '\n') | (bytes == '\r'));
    at->marks |= kbp_bytes_bits(ends) << i;
  }
}

/* Steps past the next delimiter or line end. The padding ends the search. */
static inline void pass_mark(cursor *at) {
  while (!at->marks)
    mark_block(at, at->block + BLOCK);
  at->next = at->block + __builtin_ctzll(at->marks) + 1;
  at->marks &= at->marks - 1;
}

static const char *find_closing_quote(const char *from, const char *end) {
  while ((from = memchr(from, '"', (size_t)(end - from))) && from[1] == '"')
    from += 2;
  return from;
}

/* Steps over the quoted text that opens a cell. A stray quote must not swallow
 * the rows below, so one that does not end its cell is an ordinary byte. */
static inline void skip_quoted(cursor *at) {
  const char *open = at->next;
  while (*open == ' ')
    open++;
  const char *close = *open == '"' ? find_closing_quote(open + 1, at->end) : 0;
  if (!close)
    return;
  const char *after = close + 1;
  while (*after == ' ')
    after++;
  if (*after == at->delimiter || is_line_end(*after)) {
    at->line += count_line_ends(open, close);
    mark_block(at, after);
  }
}

/* Writes the starts of one row's cells, and one more. Returns the number of
 * cells, which stops one past the limit. */
static size_t split_row(cursor *at, const char *text, uint32_t *starts) {
  size_t cells = 0;
  starts[0] = (uint32_t)(at->next - text);
  do {
    if (*at->next == '"' || *at->next == ' ')
      skip_quoted(at);
    pass_mark(at);
    starts[++cells] = (uint32_t)(at->next - text);
  } while (at->next[-1] == at->delimiter && cells <= KBP_GRID_MAX_COLUMNS);
  if (at->next[-1] == '\r' && *at->next == '\n')
    pass_mark(at);
  at->line++;
  return cells;
}

static bool make_room_for_row(kbp_grid *grid) {
  size_t needed = grid->start_count + KBP_GRID_MAX_COLUMNS + 2;
  if (needed <= grid->start_capacity && grid->row_count < grid->row_capacity)
    return true;
  uint32_t *starts =
      kbp_grow(grid->starts, &grid->start_capacity, needed, sizeof *starts);
  if (!starts)
    return false;
  grid->starts = starts;
  kbp_grid_row *rows = kbp_grow(grid->rows, &grid->row_capacity,
                                grid->row_count + 1, sizeof *rows);
  if (rows)
    grid->rows = rows;
  return rows != NULL;
}

static bool has_text_from(const kbp_grid *grid, size_t row, size_t column) {
  for (; column < grid->rows[row].cells; column++)
    if (kbp_grid_cell(grid, row, column).length > 0)
      return true;
  return false;
}

static kbp_status add_row(kbp_grid *grid, cursor *at) {
  if (!make_room_for_row(grid))
    return KBP_NOMEM;
  size_t line = at->line;
  uint32_t *starts = grid->starts + grid->start_count;
  size_t cells = split_row(at, grid->text, starts);
  if (cells > KBP_GRID_MAX_COLUMNS)
    return refuse(grid, KBP_GRID_MANY_COLUMNS, line);
  if (starts[cells] - starts[0] - 1 > KBP_GRID_MAX_LINE)
    return refuse(grid, KBP_GRID_LONG_LINE, line);
  grid->rows[grid->row_count++] = (kbp_grid_row){
      (uint32_t)grid->start_count, (uint32_t)cells, (uint32_t)line};
  if (has_text_from(grid, grid->row_count - 1, 0))
    grid->start_count += cells + 1;
  else
    grid->row_count--;
  return KBP_OK;
}

kbp_status kbp_grid_split(kbp_grid *grid, char delimiter, size_t most) {
  grid->row_count = grid->start_count = 0;
  if (!grid->text)
    return KBP_OK;
  cursor at = {.next = grid->text,
               .end = grid->text + grid->length,
               .line = 1,
               .delimiter = delimiter};
  if (memcmp(at.next, BYTE_ORDER_MARK, sizeof BYTE_ORDER_MARK - 1) == 0)
    at.next += sizeof BYTE_ORDER_MARK - 1;
  mark_block(&at, at.next);
  kbp_status status = KBP_OK;
  while (status == KBP_OK && at.next < at.end && grid->row_count < most)
    status = add_row(grid, &at);
  return status;
}

static bool has_digit(kbp_cell cell) {
  for (size_t i = 0; i < cell.length; i++)
    if (cell.text[i] >= '0' && cell.text[i] <= '9')
      return true;
  return false;
}

size_t kbp_grid_find_odd(const kbp_grid *grid, size_t row, size_t column,
                         size_t least, size_t most) {
  while (row < grid->row_count && grid->rows[row].cells >= least &&
         !has_text_from(grid, row, most) &&
         has_digit(kbp_grid_cell(grid, row, column)))
    row++;
  return row;
}

static bool is_space(char byte) {
  return byte == ' ' || byte == '\t';
}

static kbp_cell trim_spaces(kbp_cell cell) {
  while (cell.length > 0 && is_space(cell.text[cell.length - 1]))
    cell.length--;
  while (cell.length > 0 && is_space(cell.text[0]))
    cell = (kbp_cell){cell.text + 1, cell.length - 1};
  return cell;
}

kbp_cell kbp_cell_trim(kbp_cell cell) {
  cell = trim_spaces(cell);
  if (cell.length > 2 && memcmp(cell.text, "=\"", 2) == 0)
    cell = (kbp_cell){cell.text + 1, cell.length - 1};
  if (cell.length < 2 || cell.text[0] != '"' ||
      cell.text[cell.length - 1] != '"')
    return cell;
  return trim_spaces((kbp_cell){cell.text + 1, cell.length - 2});
}
