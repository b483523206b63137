package dev.footfall.job;

import dev.footfall.config.Settings;
import dev.footfall.event.EventRow;
import dev.footfall.feature.View;
import dev.footfall.format.EventDecoder;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.UnmatchedFilters;
import java.util.List;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;

/**
 * Passes on the records of a {@link ComputeJob}, and reports the view's {@link UnmatchedFilters} in
 * an accumulator. It decodes records itself, so that the operators of the streaming job do no such
 * work, and it stops as soon as every filter has matched.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class FilterWatch extends RichMapFunction<SourceRecord, SourceRecord> {
  static final String WARNINGS = "footfall.unmatched";

  private static final long serialVersionUID = 1L;

  private record Watched(EventDecoder decoder, List<UnmatchedFilters> branches) {}

  private final List<EventTable> tables;
  private final View view;
  private final Settings settings;
  private transient List<Watched> watched;

  FilterWatch(List<EventTable> tables, View view, Settings settings) {
    this.tables = tables;
    this.view = view;
    this.settings = settings;
  }

  @Override
  public void open(OpenContext context) {
    ClassLoader userCode = getRuntimeContext().getUserCodeClassLoader();
    watched =
        tables.stream()
            .map(
                table ->
                    new Watched(
                        new EventDecoder(table, settings, userCode),
                        view.branchesOf(table.name()).stream()
                            .map(branch -> new UnmatchedFilters(table, view, branch, userCode))
                            .toList()))
            .toList();
  }

  @Override
  public SourceRecord map(SourceRecord record) {
    if (record instanceof SourceRecord.Received received) {
      Watched table = watched.get(received.table());
      if (!table.branches().stream().allMatch(UnmatchedFilters::allMatched)) {
        for (EventRow row : table.decoder().decode(received.record(), received.arrival()).rows()) {
          table.branches().forEach(filters -> filters.add(row));
        }
      }
    }
    return record;
  }

  @Override
  public void close() {
    if (watched != null) {
      ListAccumulator<String> warnings = new ListAccumulator<>();
      UnmatchedFilters.warnings(
              watched.stream().flatMap(table -> table.branches().stream()).toList())
          .forEach(warnings::add);
      getRuntimeContext().addAccumulator(WARNINGS, warnings);
    }
  }
}
