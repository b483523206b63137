package dev.footfall.sql;

import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;

/**
 * Rejects functions whose result does not depend only on their arguments, such as {@code NOW()} and
 * {@code RAND()}. Replaying the same events must give the same values.
 */
final class Determinism {
  /** The clock functions that are written without brackets. */
  static final Set<String> CLOCK_KEYWORDS =
      Set.of("CURRENT_TIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "LOCALTIME", "LOCALTIMESTAMP");

  private static final Set<String> CLOCK_FUNCTIONS =
      Set.of("AGO", "TODAY", "NOW", "PROCTIME", "CURRENT_ROW_TIMESTAMP", "CURRENT_WATERMARK");
  private static final Set<String> UNREPEATABLE =
      Set.of("RAND", "RAND_INTEGER", "UUID", "CURRENT_DATABASE");

  private Determinism() {}

  static boolean readsClock(SqlNode expression) {
    return Trees.walk(expression).anyMatch(Determinism::isClock);
  }

  static boolean isUnrepeatable(SqlNode node) {
    return UNREPEATABLE.contains(Trees.name(node));
  }

  static void require(SqlNode expression) {
    Trees.walk(expression).forEach(Determinism::refuse);
  }

  private static void refuse(SqlNode node) {
    if (isClock(node)) {
      throw new CompileException(
          node,
          Trees.name(node)
              + " reads the clock outside a time bound. A bound is an AND term of a FILTER or of"
              + " the WHERE, such as event_time >= AGO('7d', '1h') or event_time >= TODAY()."
              + " Only the table's own event_time can be bounded; a keyed table names it with 'fields.event_time'."
              + " For the time since an event, store MAX(event_time) and subtract it when reading");
    } else if (isUnrepeatable(node)) {
      throw new CompileException(
          node,
          Trees.name(node)
              + " is not deterministic, so a replay would give other values. Derive the value"
              + " from the event; to sample users, write MOD(HASH_CODE(user_id), 10) = 0");
    }
  }

  private static boolean isClock(SqlNode node) {
    String name = Trees.name(node);
    return CLOCK_KEYWORDS.contains(name)
        || CLOCK_FUNCTIONS.contains(name)
        || (name.equals("UNIX_TIMESTAMP") && ((SqlCall) node).operandCount() == 0);
  }
}
