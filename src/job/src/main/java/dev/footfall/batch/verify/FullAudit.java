package dev.footfall.batch.verify;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.batch.SortRecord;
import dev.footfall.batch.SortedPass;
import dev.footfall.batch.TableScan;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.store.Store;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/**
 * Checks every row of a pipeline's views and of the index, as a Flink batch job. The job scans all
 * the tables in parallel, and Flink's sort brings together the evidence about each row.
 */
public final class FullAudit {
  /**
   * The audit stops at this many findings, because so many point to a general fault and not to
   * single rows.
   */
  public static final int MAX_FINDINGS = 100_000;

  private static final ObjectMapper JSON = new ObjectMapper();

  private FullAudit() {}

  public static Set<Finding> run(AuditScope scope, StreamExecutionEnvironment environment)
      throws Exception {
    environment.setRuntimeMode(RuntimeExecutionMode.BATCH);
    DataStream<SortRecord> evidence =
        TableScan.of(
            environment,
            scope.settings(),
            "Read the tables",
            SortRecord.TYPE,
            (store, range, task, out) ->
                new AuditScanner(scope, store, task.getUserCodeClassLoader())
                    .scanRange(
                        range, (key, bytes) -> out.collect(new SortRecord(key.text(), 0, bytes))));
    DataStream<String> lines = new Compare(scope).over(List.of(evidence), "Compare", Types.STRING);
    Set<Finding> findings = new LinkedHashSet<>();
    try (CloseableIterator<String> found =
        lines.executeAndCollect("verify " + scope.definitions().pipeline())) {
      while (findings.size() < MAX_FINDINGS && found.hasNext()) {
        findings.add(JSON.readValue(found.next(), Finding.class));
      }
    }
    return findings;
  }

  /** Checks one row at a time against its evidence, and emits the findings as JSON. */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Compare extends SortedPass<String> {
    private static final long serialVersionUID = 1L;

    private final AuditScope scope;
    private transient Store store;
    private transient RowCheckFactory checks;
    private transient @Nullable RowCheck check;

    Compare(AuditScope scope) {
      this.scope = scope;
    }

    @Override
    public void open() {
      JobClasses.releaseWith(getRuntimeContext());
      store = Store.open(scope.settings());
      checks = new RowCheckFactory(scope, store, getRuntimeContext().getUserCodeClassLoader());
    }

    @Override
    protected void visit(SortRecord evidence) {
      if (check == null) {
        AuditKey key = AuditKey.parse(evidence.key());
        check = checks.open(key, checks.rows(List.of(key)).get(key));
      }
      check.add(evidence.bytes());
    }

    @Override
    protected void endOfKey() throws IOException {
      List<Finding> findings = Objects.requireNonNull(check).finish();
      check = null;
      for (Finding finding : findings) {
        emit(JSON.writeValueAsString(finding));
      }
    }

    @Override
    public void close() throws Exception {
      super.close();
      if (store != null) {
        store.close();
      }
    }
  }
}
