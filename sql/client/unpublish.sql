-- Undoes publish.sql: stops the view's job with a savepoint, and deletes its cells.
CALL sys.unpublish('baskets');
DROP VIEW baskets;
