"""How start, release and finish meet in a spool, and how a result is committed."""
