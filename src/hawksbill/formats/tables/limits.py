"""The sizes past which a table is refused, and the sizes in which it is streamed."""

MAX_COLUMNS = 2_000
MAX_CELL_CHARS = 1_000_000
MAX_ROW_BYTES = 16_000_000
MAX_NESTING = 64
MAX_TITLE_ROWS = 200
MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked

BLOCK_BYTES = 1 << 22
BATCH_ROWS = 125_000
