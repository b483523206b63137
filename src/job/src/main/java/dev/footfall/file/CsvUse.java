package dev.footfall.file;

import dev.footfall.FootfallException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Says what will read a CSV output file. This matters only for a string that a spreadsheet would
 * run as a formula, such as {@code +4915112345678}. CSV cannot hold such a string both unchanged
 * and safely, so the user has to choose.
 */
public enum CsvUse {
  /** The user has not chosen, so a string that looks like a formula is an error. */
  UNSTATED,
  /** A program will read the file, so strings are written unchanged. */
  PROGRAM,
  /**
   * A spreadsheet will read the file, so an apostrophe is put before a string that looks like a
   * formula.
   */
  SPREADSHEET;

  private static final Pattern FORMULA =
      Pattern.compile("(?s)(?!-\\d*[.,]?\\d+([eE][-+]?\\d+)?\\z)(\\s*[-=+@＝＋－＠]|[\\t\\r]).*");
  private static final int LONGEST_EXCERPT = 40;

  /** Returns the text to write in a cell. The column's name is used only in the error. */
  String cell(String column, String text) {
    if (this == PROGRAM || !FORMULA.matcher(text).matches()) {
      return text;
    } else if (this == SPREADSHEET) {
      return "'" + text;
    }
    throw new FootfallException(
        ("The column %s has the text '%s', which a spreadsheet would run as a formula. Say what the CSV file is for:"
                + " --csv-for program writes such cells unchanged, and --csv-for spreadsheet puts an apostrophe before them."
                + " Or write .parquet or .jsonl.")
            .formatted(excerpt(column), excerpt(text)));
  }

  private static String excerpt(String text) {
    return StringUtils.abbreviate(text, LONGEST_EXCERPT).replaceAll("\\p{Cc}", " ");
  }
}
