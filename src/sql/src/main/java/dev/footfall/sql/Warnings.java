package dev.footfall.sql;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/** Collects warnings about SQL that is valid but is probably not what the user meant. */
final class Warnings {
  private final String fileName;
  private final Set<String> messages = new LinkedHashSet<>();

  Warnings(String fileName) {
    this.fileName = fileName;
  }

  void add(SqlNode where, String message) {
    messages.add(fileName + ":" + Trees.line(where) + ": " + message);
  }

  List<String> all() {
    return List.copyOf(messages);
  }
}
