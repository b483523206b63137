package dev.footfall.sql;

import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlIdentifier;

/** Checks the names of views and columns, which become HBase table names and qualifiers. */
final class Names {
  private static final Pattern TABLE = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]{0,199}");
  private static final Pattern QUALIFIER = Pattern.compile("[^:\\s]+:\\S(.*\\S)?");
  private static final Set<String> RESERVED_TABLES =
      Set.of("footfall_meta", "user_event_behavior", "user_event_index", "zookeeper");

  private Names() {}

  static String simple(SqlIdentifier name) {
    if (!name.isSimple()) {
      throw new CompileException(
          name,
          "write the name %s with no catalog or database; the HBase namespace is a setting"
              .formatted(name));
    }
    return name.getSimple();
  }

  static void checkTable(SqlIdentifier view) {
    String name = simple(view);
    if (!TABLE.matcher(name).matches()) {
      throw new CompileException(
          view,
          "'%s' cannot name an HBase table; use up to 200 ASCII letters, digits, '_', '.' and '-'"
              .formatted(name));
    } else if (RESERVED_TABLES.contains(name) || name.endsWith("_archive")) {
      throw new CompileException(
          view, "the table name '" + name + "' is reserved; give the view another name");
    }
  }

  /** A request view's name is part of a URL's path, and follows the rule for a stored view's. */
  static void checkRequestView(SqlIdentifier view) {
    if (!TABLE.matcher(simple(view)).matches()) {
      throw new CompileException(
          view,
          "'%s' cannot name a request view; use up to 200 ASCII letters, digits, '_', '.' and '-'"
              .formatted(view));
    }
  }

  static String qualifier(Relation.Output column) {
    String qualifier = column.name().contains(":") ? column.name() : "stat:" + column.name();
    if (!QUALIFIER.matcher(qualifier).matches()) {
      throw new CompileException(
          column.line(),
          "`%s` is not a qualifier; write a name, or a prefix and a name, as in `model:score`"
              .formatted(column.name()));
    } else if (qualifier.startsWith("meta:")) {
      throw new CompileException(
          column.line(),
          "the prefix meta: is reserved; use another, such as stat:, model: or base:");
    }
    return qualifier;
  }
}
