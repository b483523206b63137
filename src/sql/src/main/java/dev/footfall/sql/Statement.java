package dev.footfall.sql;

import org.apache.calcite.sql.SqlNode;

/**
 * One statement of a definitions file.
 *
 * @param text the statement, after enough line breaks and spaces to put it in the same place as in
 *     the file, so that Flink reports the file's lines and columns
 * @param asWritten false if the text was generated for Flink, so that its columns mean nothing
 */
record Statement(int line, String text, SqlNode tree, boolean asWritten) {}
