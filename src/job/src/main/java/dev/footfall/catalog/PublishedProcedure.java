package dev.footfall.catalog;

import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

/** Implements {@code CALL sys.published()}, which lists the published views. */
public final class PublishedProcedure implements Procedure {
  private final Host host;

  PublishedProcedure(Host host) {
    this.host = host;
  }

  public @DataTypeHint(Publishing.ROW) Row[] call(ProcedureContext context) {
    return Publishing.run(host, context, (publications, jobJar) -> publications.list()).stream()
        .map(Publishing::row)
        .toArray(Row[]::new);
  }
}
