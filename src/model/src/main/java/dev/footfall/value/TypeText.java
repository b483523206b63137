package dev.footfall.value;

import dev.footfall.value.ValueType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the text of {@link ValueType#toString}, where there is no SQL parser. */
public final class TypeText {
  private static final Pattern KIND = Pattern.compile("([A-Z_]+)(?:\\((\\d+)(?:, (\\d+))?\\))?");
  private static final Pattern FIELD = Pattern.compile("`((?:[^`]++|``)*+)` ");

  private final String text;
  private int at;

  private TypeText(String text) {
    this.text = text;
  }

  /** Throws {@link IllegalArgumentException} for any other text. */
  public static ValueType parse(String text) {
    TypeText parser = new TypeText(text);
    ValueType type = parser.type();
    if (!type.toString().equals(text)) {
      throw parser.invalid();
    }
    return type;
  }

  private ValueType type() {
    MatchResult head = take(KIND);
    Kind kind = Kind.valueOf(head.group(1));
    List<ValueType> children = new ArrayList<>();
    List<String> names = new ArrayList<>();
    if (skip("<")) {
      while (!skip(">")) {
        skip(", ");
        if (kind == Kind.ROW) {
          names.add(take(FIELD).group(1).replace("``", "`"));
        }
        children.add(type());
      }
    }
    if (children.size() < (kind == Kind.MAP ? 2 : kind == Kind.ARRAY ? 1 : 0)) {
      throw invalid();
    }
    return new ValueType(kind, number(head, 2), number(head, 3), children, names);
  }

  private static int number(MatchResult match, int group) {
    return match.group(group) == null ? 0 : Integer.parseInt(match.group(group));
  }

  private MatchResult take(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      throw invalid();
    }
    at = matcher.end();
    return matcher;
  }

  private boolean skip(String mark) {
    boolean found = text.startsWith(mark, at);
    at += found ? mark.length() : 0;
    return found;
  }

  private IllegalArgumentException invalid() {
    return new IllegalArgumentException(text + " is not a type");
  }
}
