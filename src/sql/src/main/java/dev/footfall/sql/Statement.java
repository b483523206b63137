package dev.footfall.sql;

import org.apache.calcite.sql.SqlNode;

/**
 * One statement of the file.
 *
 * @param text led by as many line breaks as put it on its own lines, so that the positions which
 *     Flink reports are the file's
 */
record Statement(int line, String text, SqlNode tree) {}
