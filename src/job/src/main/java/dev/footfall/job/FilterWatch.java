package dev.footfall.job;

import dev.footfall.config.Settings;
import dev.footfall.event.EventRow;
import dev.footfall.feature.View;
import dev.footfall.format.EventDecoder;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.UnmatchedFilters;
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

  private final EventTable table;
  private final View view;
  private final Settings settings;
  private transient EventDecoder decoder;
  private transient UnmatchedFilters filters;

  FilterWatch(EventTable table, View view, Settings settings) {
    this.table = table;
    this.view = view;
    this.settings = settings;
  }

  @Override
  public void open(OpenContext context) {
    ClassLoader userCode = getRuntimeContext().getUserCodeClassLoader();
    decoder = new EventDecoder(table, settings, userCode);
    filters = new UnmatchedFilters(table, view, userCode);
  }

  @Override
  public SourceRecord map(SourceRecord record) {
    if (!filters.allMatched()
        && record instanceof SourceRecord.Received received
        && decoder.decode(received.record(), received.arrival()) instanceof EventRow row) {
      filters.add(row);
    }
    return record;
  }

  @Override
  public void close() {
    if (filters != null) {
      ListAccumulator<String> warnings = new ListAccumulator<>();
      filters.warnings().forEach(warnings::add);
      getRuntimeContext().addAccumulator(WARNINGS, warnings);
    }
  }
}
