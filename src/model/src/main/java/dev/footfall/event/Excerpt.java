package dev.footfall.event;

/** Prepares users' text for a message: it is shortened, and control characters become spaces. */
public final class Excerpt {
  private static final int LONGEST_VALUE = 60;

  private Excerpt() {}

  public static String quoted(String value) {
    return "'" + of(value, LONGEST_VALUE) + "'";
  }

  public static String of(String text, int longest) {
    StringBuilder excerpt = new StringBuilder();
    int at = 0;
    while (at < text.length() && at < longest) {
      int point = text.codePointAt(at);
      excerpt.appendCodePoint(Character.isISOControl(point) ? ' ' : point);
      at += Character.charCount(point);
    }
    return at < text.length() ? excerpt + "..." : excerpt.toString();
  }
}
