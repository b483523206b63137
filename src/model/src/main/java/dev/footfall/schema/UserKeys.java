package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Determines whether an expression, such as a view's key column, identifies a user. It compares
 * canonical texts, so names, aliases and temporary views make no difference.
 */
public final class UserKeys {
  private static final String CAST = "CAST(";
  private static final String TO_TEXT = ", VARCHAR(2147483647))";

  /** A placeholder for a part of a canonical text whose value is different for every user. */
  private static final String UNIQUE = "\uE000";

  /** Matches the calls that give a different result for each value of the placeholder. */
  private static final Pattern ONE_TO_ONE =
      Pattern.compile(
          String.join(
                  "|",
                  "\\b(MD5|SHA1|SHA224|SHA256|SHA384|SHA512|TO_BASE64|HEX|REVERSE)\\(#\\)",
                  "\\bSHA2\\(#, \\d+\\)",
                  "\\bCAST\\(#" + Pattern.quote(TO_TEXT),
                  "(\\bCONCAT|\\|\\|)\\(('[^']*', )*#(, '[^']*')*\\)")
              .replace("#", UNIQUE));

  private UserKeys() {}

  /** Whether the expression's text is always the user's id. */
  public static boolean isUser(Expression expression, EventTable table) {
    String user = canonicalUser(table);
    return expression.canonical().equals(user)
        || (!user.isEmpty()
            && castsToSameText(expression.type())
            && castsToSameText(table.columns().get(table.indexOf(EventTable.USER_ID)).type())
            && uncast(expression.canonical()).equals(uncast(user)));
  }

  /**
   * Whether each value of the expression belongs to only one user. Examples are {@code
   * MD5(user_id)}, and the only field that a computed {@code user_id} is derived from.
   */
  public static boolean belongsToOneUser(Expression expression, EventTable table) {
    String user = uncast(canonicalUser(table));
    return !user.isEmpty()
        && Stream.concat(Stream.of(user), soleField(table).map(UserKeys::canonical).stream())
            .anyMatch(unique -> isOneToOne(expression.canonical().replace(unique, UNIQUE)));
  }

  /**
   * Returns the field that {@code user_id} is derived from, if there is only one and it is a
   * scalar.
   */
  public static Optional<EventTable.Field> soleField(EventTable table) {
    String user = canonicalUser(table);
    return table.fields().stream()
        .filter(field -> field.type().scalar() && user.contains(canonical(field)))
        .findFirst()
        .filter(field -> UserField.sourcesIn(user).size() == 1);
  }

  /** Whether a column is {@code user_id}, or reads the same field in the same way. */
  public static boolean isUserColumn(EventTable table, String column) {
    return table.indexOf(EventTable.USER_ID) >= 0
        && (column.equals(EventTable.USER_ID)
            || table.identifier(column).equals(table.identifier(EventTable.USER_ID))
            || (table.indexOf(column) < table.fields().size()
                && canonical(table.fields().get(table.indexOf(column)))
                    .equals(uncast(canonicalUser(table)))));
  }

  /** Whether a keyed table's {@code user_id} follows from its primary key alone. */
  public static boolean followsFromKey(EventTable table) {
    Set<String> unread = new HashSet<>(UserField.sourcesIn(canonicalUser(table)));
    boolean hasUser = !unread.isEmpty();
    table.fields().stream()
        .filter(field -> table.primaryKey().contains(field.name()))
        .forEach(field -> unread.remove(field.source().toLowerCase(Locale.ROOT)));
    return hasUser && unread.isEmpty();
  }

  /** Whether a join can find a row that belongs to another user than the event does. */
  public static boolean reachesOtherUsers(Join join, EventTable events) {
    EventTable keyed = join.table();
    return keyed.indexOf(EventTable.USER_ID) >= 0
        && IntStream.range(0, join.keys().size())
            .noneMatch(
                i ->
                    isUserColumn(keyed, keyed.primaryKey().get(i))
                        && isUser(join.keys().get(i), events));
  }

  /** Returns an empty string for a keyed table that has no user. */
  static String canonicalUser(EventTable table) {
    int index = table.indexOf(EventTable.USER_ID);
    if (index < 0) {
      return "";
    }
    return index < table.fields().size()
        ? canonical(table.fields().get(index))
        : table.computed().get(index - table.fields().size()).value().canonical();
  }

  private static String canonical(EventTable.Field field) {
    return "field('" + field.source().replace("'", "''") + "', " + field.type() + ")";
  }

  private static boolean isOneToOne(String text) {
    String reduced = ONE_TO_ONE.matcher(text).replaceAll(UNIQUE);
    return reduced.equals(text) ? text.equals(UNIQUE) : isOneToOne(reduced);
  }

  private static String uncast(String text) {
    return text.startsWith(CAST) && text.endsWith(TO_TEXT)
        ? uncast(text.substring(CAST.length(), text.length() - TO_TEXT.length()))
        : text;
  }

  private static boolean castsToSameText(ValueType type) {
    return type.integral() || type.kind() == ValueType.Kind.STRING;
  }
}
