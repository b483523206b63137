package dev.footfall.file;

import dev.footfall.FootfallException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * What a CSV file is for. It matters only for a text that a spreadsheet would run as a formula,
 * such as {@code +4915112345678}: CSV has no way to write one that is both unchanged and safe.
 */
public enum CsvUse {
  /** Such a text stops the writing. */
  UNSTATED,
  /** It is written as it is. */
  PROGRAM,
  /** It gets an apostrophe in front. */
  SPREADSHEET;

  private static final Pattern FORMULA =
      Pattern.compile("(?s)(?!-\\d+(\\.\\d+)?\\z)(\\s*[-=+@＝＋－＠]|[\\t\\r]).*");
  private static final int LONGEST_EXCERPT = 40;

  /** The text as it is to be written in the column. */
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
