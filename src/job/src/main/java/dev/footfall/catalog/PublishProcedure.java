package dev.footfall.catalog;

import dev.footfall.feature.Definitions;
import dev.footfall.store.meta.StoredPipeline;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

/**
 * Implements {@code CALL sys.publish('view', 'table')}, which starts a separate job that keeps the
 * view's features current in the table.
 */
public final class PublishProcedure implements Procedure {
  private final Host host;

  PublishProcedure(Host host) {
    this.host = host;
  }

  /** Publishes the view into a table that has the view's own name. */
  public @DataTypeHint(Publishing.ROW) Row[] call(ProcedureContext context, String view) {
    return call(context, view, view);
  }

  public @DataTypeHint(Publishing.ROW) Row[] call(
      ProcedureContext context, String view, String table) {
    AdHocView found =
        new CatalogTables(host)
            .adHoc(view)
            .orElseThrow(
                () ->
                    new ValidationException(
                        "There is no view '"
                            + view
                            + "' in this catalog. SHOW VIEWS lists them; a TEMPORARY one cannot be published."));
    Definitions definitions = host.compile(found, table);
    StoredPipeline.Guest guest =
        new StoredPipeline.Guest(host.pipeline().name(), view, System.getProperty("user.name"));
    return new Row[] {
      Publishing.row(
          Publishing.run(
              host,
              context,
              (publications, jobJar) -> publications.publish(definitions, guest, jobJar)))
    };
  }
}
