package dev.footfall.catalog;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The source behind an {@link AdHocView}. It runs Footfall's operators inside the user's query, and
 * emits the view's rows as they change, or only the final rows if the query is bounded. It writes
 * nothing to HBase.
 */
record LiveView(Definitions definitions, List<Column> columns, Scans scans)
    implements ScanTableSource {
  private static final class ToRows extends RichMapFunction<Profile, RowData> {
    private final ViewSchema view;
    private final int[] indexes;
    private final Rows rows;
    private final RowKind kind;

    ToRows(ViewSchema view, int[] indexes, Rows rows, RowKind kind) {
      this.view = view;
      this.indexes = indexes;
      this.rows = rows;
      this.kind = kind;
    }

    @Override
    public void open(OpenContext context) {
      JobClasses.releaseWith(getRuntimeContext());
      rows.open(getRuntimeContext().getUserCodeClassLoader());
    }

    @Override
    public RowData map(Profile profile) {
      @Nullable Object[] stored = Rows.values(view, profile, 0);
      @Nullable Object[] selected = new Object[indexes.length];
      for (int i = 0; i < indexes.length; i++) {
        selected[i] = stored[indexes[i]];
      }
      return rows.convert(profile.excluded() ? RowKind.DELETE : kind, selected);
    }
  }

  /** Returns the view's columns in their declared order, with the types that they compile to. */
  static List<Column> columns(AdHocView view, Definitions definitions) {
    List<Column> stored = Rows.columns(definitions.views().get(0).schema());
    return view.columns().stream()
        .map(name -> new Column(name, AdHocView.source(name, stored).type()))
        .toList();
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return scans.bounded() ? ChangelogMode.insertOnly() : ChangelogMode.upsert();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    View view = definitions.views().get(0);
    List<Column> stored = Rows.columns(view.schema());
    int[] indexes =
        columns.stream()
            .mapToInt(column -> stored.indexOf(AdHocView.source(column.name(), stored)))
            .toArray();
    ToRows toRows =
        new ToRows(
            view.schema(),
            indexes,
            Rows.of(columns, context),
            scans.bounded() ? RowKind.INSERT : RowKind.UPDATE_AFTER);
    TypeInformation<RowData> type = context.createTypeInformation(Rows.type(columns));
    boolean bounded = scans.bounded();
    return scans.provider(
        environment -> {
          StartPosition start =
              Host.withPlainErrors(
                  () ->
                      StartPosition.latestOf(scans.host(), scans.settings(), definitions.tables()));
          return scans
              .graph(
                  environment,
                  definitions,
                  JobRole.viewQuery(scans.host()),
                  scans.bounded() ? start.withNoClock() : start)
              .profiles(view)
              .filter(profile -> !bounded || !profile.excluded())
              .map(toRows, type);
        });
  }

  @Override
  public DynamicTableSource copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Footfall view";
  }
}
