package dev.footfall.faults;

import dev.footfall.faults.RowHistory.State;
import dev.footfall.job.TestPipeline;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Sends the events of the mirror's fault tests, and works out each row's states by counting them.
 * It learns when a state was written from a plain HBase client. None of it uses Footfall's code.
 */
final class Visitors implements AutoCloseable {
  static final String PROFILES = "user_profile";
  static final String TRIALS = "trials";
  static final List<String> VIEWS = List.of(PROFILES, TRIALS);

  /** Features that are multiples of the visits, with their factors. They expose a mixed row. */
  static final Map<String, Long> FIRST_MULTIPLES = Map.of("score", 5L, "dropped", 6L);

  static final Map<String, Long> UPGRADED_MULTIPLES = Map.of("score", 10L, "added", 7L);

  private static final String SQL =
      """
      CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS visits,
        COUNT(*) FILTER (WHERE event_type = 'flash' AND event_time >= AGO('2s')) AS lately%s
      FROM behavior GROUP BY user_id;
      CREATE VIEW trials AS SELECT user_id, COUNT(*) AS visits
      FROM behavior WHERE event_type = 'trial' GROUP BY user_id HAVING COUNT(*) < 2;
      """;
  private static final int BUSY_USERS = 20;
  private static final int USERS_OF_A_KIND = 4;

  /**
   * Users who change once, during one fault. No later event would repair their rows.
   *
   * @param idle have a row, which changes
   * @param unborn have no row until then
   * @param leaving fall out of the HAVING of {@link #TRIALS}
   */
  record Cohort(List<RowHistory> idle, List<RowHistory> unborn, List<RowHistory> leaving) {}

  private final TestPipeline pipeline;
  private final KafkaProducer<String, String> producer;
  private final Connection hbase;
  private final List<RowHistory> rows = new CopyOnWriteArrayList<>();
  private final List<RowHistory> busy;
  private int visits;

  Visitors(TestPipeline pipeline) throws IOException {
    this.pipeline = pipeline;
    producer = EventSender.producer(pipeline, Map.of("linger.ms", "0"));
    hbase = pipeline.hbase();
    busy = IntStream.range(0, BUSY_USERS).mapToObj(i -> user("busy")).toList();
  }

  void define(Map<String, Long> multiples) throws IOException {
    StringBuilder more = new StringBuilder();
    multiples.forEach((name, factor) -> more.append(", SUM(unit * " + factor + ") AS " + name));
    pipeline.define("unit BIGINT", SQL.formatted(more));
  }

  List<RowHistory> rows() {
    return List.copyOf(rows);
  }

  List<RowHistory> rows(String view) {
    return rows.stream().filter(row -> row.view.equals(view)).toList();
  }

  /** Adds a user with no events. No id is part of another. */
  synchronized RowHistory user(String kind) {
    RowHistory row = new RowHistory(PROFILES, "%s%03d".formatted(kind, rows.size()));
    rows.add(row);
    return row;
  }

  synchronized RowHistory visit(RowHistory user) {
    user.expect(new State(user.latest().visits() + 1, 0));
    send(user, "pv");
    return user;
  }

  synchronized void visitNextBusyUser() {
    visit(busy.get(visits++ % BUSY_USERS));
  }

  void visitEveryBusyUser() {
    busy.forEach(this::visit);
  }

  /** Also adds a user whose value expires two seconds from now, without a further event. */
  synchronized Cohort newCohort() {
    RowHistory fading = user("fading");
    fading.expect(new State(1, 1));
    fading.expect(new State(1, 0));
    send(fading, "flash");
    Cohort cohort = new Cohort(users("idle"), users("unborn"), users("leaving"));
    cohort.idle().forEach(this::visit);
    for (RowHistory user : cohort.leaving()) {
      rows.add(new RowHistory(TRIALS, user.key));
      tryOut(user, new State(1, 0));
    }
    return cohort;
  }

  synchronized void change(Cohort cohort) {
    cohort.idle().forEach(this::visit);
    cohort.unborn().forEach(this::visit);
    cohort.leaving().forEach(user -> tryOut(user, State.ABSENT));
  }

  /** Whether HBase has shown all events of the users who are not busy. */
  boolean areCounted() {
    return rows.stream()
        .allMatch(row -> busy.contains(row) || row.stored().visits() == row.latest().visits());
  }

  /** Whether HBase has shown the last state, expiry included, of the users who are not busy. */
  boolean areExpired() {
    return rows.stream().allMatch(row -> busy.contains(row) || row.stored().equals(row.latest()));
  }

  /** Tells each row's history what HBase holds, and returns what is wrong with that. */
  List<String> lookAtHbase() throws IOException {
    synchronized (hbase) {
      Map<String, Map<String, State>> views =
          Map.of(PROFILES, scan(PROFILES), TRIALS, scan(TRIALS));
      return rows.stream()
          .map(
              row ->
                  row.sawInHbase(
                      views.getOrDefault(row.view, Map.of()).getOrDefault(row.key, State.ABSENT)))
          .flatMap(Optional::stream)
          .toList();
    }
  }

  @Override
  public void close() throws IOException {
    try (hbase) {
      producer.close();
    }
  }

  private List<RowHistory> users(String kind) {
    return IntStream.range(0, USERS_OF_A_KIND).mapToObj(i -> user(kind)).toList();
  }

  private void tryOut(RowHistory user, State trial) {
    user.expect(new State(user.latest().visits() + 1, 0));
    rows(TRIALS).stream().filter(row -> row.key.equals(user.key)).forEach(row -> row.expect(trial));
    send(user, "trial");
  }

  private void send(RowHistory user, String type) {
    String event =
        "{\"user_id\":\"%s\",\"event_type\":\"%s\",\"event_time\":\"%s\",\"unit\":1}"
            .formatted(user.key, type, Instant.now());
    var unused = producer.send(new ProducerRecord<>(pipeline.name, user.key, event));
  }

  private Map<String, State> scan(String view) throws IOException {
    Map<String, State> states = new HashMap<>();
    try (Table table = hbase.getTable(pipeline.table(view));
        ResultScanner results = table.getScanner(new Scan())) {
      for (Result row : results) {
        String salted = Bytes.toString(row.getRow());
        states.put(
            salted.substring(salted.indexOf('-') + 1),
            new State(cell(row, "stat:visits"), cell(row, "stat:lately")));
      }
    }
    return states;
  }

  private static long cell(Result row, String qualifier) {
    byte[] value = row.getValue(Bytes.toBytes("cf"), Bytes.toBytes(qualifier));
    return value == null ? 0 : Bytes.toLong(value);
  }
}
