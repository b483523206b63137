package dev.footfall.catalog;

import dev.footfall.config.Settings;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.lifecycle.Publications;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.schema.EventTable;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * The source of an event table in the catalog. It streams the events that the pipeline's
 * definitions accept, starting from the oldest record in the topic.
 */
record EventStream(EventTable table, Scans scans)
    implements ScanTableSource, SupportsSourceWatermark {
  /**
   * How far out of order an event may be and still count in Flink's own windows, such as TUMBLE.
   */
  private static final long LATENESS_MILLIS = 5_000;

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class ToRows extends AbstractStreamOperator<RowData>
      implements OneInputStreamOperator<EventWrite, RowData> {
    private final EventTable table;
    private final Settings settings;
    private final Rows rows;
    private final boolean bounded;
    private transient EventDecoder decoder;

    ToRows(EventTable table, Scans scans, Rows rows) {
      this.table = table;
      this.settings = scans.settings();
      this.bounded = scans.bounded();
      this.rows = rows;
      setChainingStrategy(ChainingStrategy.ALWAYS);
    }

    @Override
    public void open() {
      JobClasses.releaseWith(getRuntimeContext());
      decoder = new EventDecoder(table, settings, getUserCodeClassloader());
      rows.open(getUserCodeClassloader());
    }

    @Override
    public void processElement(StreamRecord<EventWrite> element) {
      if (decoder.decode(element.getValue().event()) instanceof EventRow row) {
        output.collect(new StreamRecord<>(rows.convert(RowKind.INSERT, row.cells()), row.time()));
      }
    }

    /**
     * Forwards a delayed watermark. A bounded query gets none until its input ends, so that no
     * event is late.
     */
    @Override
    public void processWatermark(Watermark mark) {
      if (!bounded) {
        output.emitWatermark(new Watermark(mark.getTimestamp() - LATENESS_MILLIS));
      }
    }

    @Override
    public void finish() {
      output.emitWatermark(Watermark.MAX_WATERMARK);
    }
  }

  static Schema schema(EventTable table) {
    return Rows.schema(table.columns(), List.of())
        .watermark(EventTable.EVENT_TIME, "SOURCE_WATERMARK()")
        .build();
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    ToRows toRows = new ToRows(table, scans, Rows.of(table.columns(), context));
    TypeInformation<RowData> type = context.createTypeInformation(Rows.type(table.columns()));
    Definitions noViews = Definitions.of(Publications.pipelineOf(table.name()), table, List.of());
    return scans.provider(
        environment -> {
          StartPosition start =
              Host.withPlainErrors(
                  () -> StartPosition.earliestOf(scans.host(), scans.settings(), table));
          return scans
              .graph(environment, noViews, JobRole.eventQuery(scans.host()), start)
              .events()
              .transform("Rows", type, toRows);
        });
  }

  @Override
  public void applySourceWatermark() {
    // The intake operator always emits watermarks, so there is nothing to turn on.
  }

  @Override
  public DynamicTableSource copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Footfall events";
  }
}
