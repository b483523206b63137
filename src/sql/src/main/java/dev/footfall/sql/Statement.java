package dev.footfall.sql;

import org.apache.calcite.sql.SqlNode;

/**
 * One statement of a definitions file.
 *
 * @param text the statement, after enough line breaks to put it on the same lines as in the file,
 *     so that Flink reports the file's line numbers
 */
record Statement(int line, String text, SqlNode tree) {}
