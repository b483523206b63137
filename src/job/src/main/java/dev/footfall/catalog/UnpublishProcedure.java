package dev.footfall.catalog;

import java.util.Optional;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

/**
 * Implements {@code CALL sys.unpublish('view')}, which stops the view's job with a savepoint and
 * deletes the view's cells.
 */
public final class UnpublishProcedure implements Procedure {
  private final Host host;

  UnpublishProcedure(Host host) {
    this.host = host;
  }

  public @DataTypeHint("ROW<view_name STRING, savepoint STRING>") Row[] call(
      ProcedureContext context, String view) {
    Optional<String> savepoint =
        Publishing.run(host, context, (publications, jobJar) -> publications.unpublish(view));
    return new Row[] {Row.of(view, savepoint.orElse(null))};
  }
}
