package dev.footfall.sql;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.format.Codecs;
import dev.footfall.schema.EventTable;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;

/**
 * Checks that a user's file names only formats, schemas and classes that can be used here. Stored
 * definitions are not checked, because a process that only reads features may lack the jars.
 */
final class FormatCheck {
  private FormatCheck() {}

  static Definitions passed(
      Definitions definitions, String text, String fileName, ClassLoader userCode) {
    for (EventTable table : definitions.tables()) {
      try {
        Codecs.check(table, userCode);
      } catch (FootfallException unusable) {
        throw new DefinitionsException(
            fileName, located(table, text, String.valueOf(unusable.getMessage())), unusable);
      }
    }
    return definitions;
  }

  private static CompileException located(EventTable table, String text, String message) {
    for (Statement statement : DeepStack.run(() -> Script.parse(text))) {
      if (statement.tree() instanceof SqlCreateTable declared
          && Names.simple(declared.getTableName()).equals(table.name())) {
        return new TableOptions(statement.line(), declared).atFormat(message);
      }
    }
    return new CompileException(0, message);
  }
}
