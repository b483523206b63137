package dev.footfall.serving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.Status;
import dev.footfall.job.TestPipeline;
import dev.footfall.store.hbase.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sends requests in a loop while a running pipeline is upgraded. */
@Tag("slow")
class RequestUpgradeIT {
  private static final Path MODELS = Path.of("../sql/src/test/resources/models");
  private static final Map<String, Double> PYTHON = predictions();
  private static final String VIEWS =
      """
      CREATE VIEW user_profile AS
      SELECT user_id, COUNT(*) AS n, %s FROM behavior GROUP BY user_id;
      CREATE TABLE asked (user_id STRING, a DOUBLE, b DOUBLE) WITH ('connector' = 'footfall-request');
      CREATE VIEW risk AS SELECT PREDICT('model.onnx', r.a, r.b) AS score, u.n, %s
      FROM asked AS r LEFT JOIN user_profile AS u ON u.user_id = r.user_id;
      """;

  /**
   * What one request was told.
   *
   * @param features the outputs after the score
   * @param filling whether any input was reported as filling
   */
  private record Seen(
      String fingerprint, double score, List<@Nullable Object> features, boolean filling) {}

  @TempDir Path folder;
  private final AtomicBoolean asking = new AtomicBoolean(true);

  @Test
  void everyRequestSucceedsAndTheNewModelAndFeaturesTakeOver() throws Exception {
    try (TestPipeline pipeline =
        new TestPipeline(folder, Map.of("execution.checkpointing.interval", "1 s"))) {
      define(pipeline, "zipmap", "SUM(cents) AS spend, MAX(cents) AS most", "u.spend, u.most");
      pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
      String event = "{'user_id':'ann','event_type':'buy','event_time':%d,'cents':%d}";
      long time = System.currentTimeMillis() - 60_000;
      pipeline.produce(0, event.formatted(time, 150), event.formatted(time + 1, 100));
      pipeline.awaitValue("ann", "n", 2);

      try (RequestService service = RequestService.open(pipeline.settings)) {
        Seen before = ask(service);
        CompletableFuture<List<Seen>> loop = CompletableFuture.supplyAsync(() -> askOn(service));
        try {
          // One feature is dropped, and the other gets a type with cells of the same size.
          define(pipeline, "boosted", "SUM(cents) / 1e2 AS spend", "u.spend");
          pipeline.run("upgrade", "--sql=" + pipeline.sql, "--wait");
          await()
              .atMost(Duration.ofMinutes(1))
              .until(() -> ask(service).features().equals(List.of(2L, 2.5)));
        } finally {
          asking.set(false);
        }
        check(before, loop.join(), ask(service));
      }
    }
  }

  private static void check(Seen before, List<Seen> changes, Seen after) {
    assertThat(before.features()).containsExactly(2L, 250L, 150L);
    assertThat(before.score()).isCloseTo(PYTHON.get("zipmap"), within(1e-5));
    assertThat(after.score()).isCloseTo(PYTHON.get("boosted"), within(1e-5));
    assertThat(changes.stream().dropWhile(seen -> seen.fingerprint().equals(before.fingerprint())))
        .isNotEmpty()
        .allMatch(seen -> seen.fingerprint().equals(after.fingerprint()));
    for (Seen seen : changes) {
      Seen whole = seen.fingerprint().equals(before.fingerprint()) ? before : after;
      assertThat(seen.score()).isEqualTo(whole.score());
      assertThat(seen.features().get(0)).isEqualTo(2L);
      for (int i = 1; i < whole.features().size(); i++) {
        if (!seen.filling() || seen.features().get(i) != null) {
          assertThat(seen.features().get(i)).isEqualTo(whole.features().get(i));
        }
      }
    }
  }

  /** Returns the numbers of one row that Python scored, by column. */
  private static Map<String, Double> predictions() {
    try {
      List<String> lines = Files.readAllLines(MODELS.resolve("predictions.csv"));
      String[] names = lines.get(0).split(",", -1);
      String[] values = lines.get(2).split(",", -1);
      return IntStream.range(1, names.length)
          .boxed()
          .collect(Collectors.toMap(i -> names[i], i -> Double.valueOf(values[i])));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void define(TestPipeline pipeline, String model, String features, String outputs)
      throws IOException {
    Files.copy(
        MODELS.resolve(model + ".onnx"),
        folder.resolve("model.onnx"),
        StandardCopyOption.REPLACE_EXISTING);
    pipeline.define("cents BIGINT", VIEWS.formatted(features, outputs));
  }

  /** Returns each answer that differs from the one before it. */
  private List<Seen> askOn(RequestService service) {
    List<Seen> changes = new ArrayList<>(List.of(ask(service)));
    for (boolean last = false; !last; LockSupport.parkNanos(1_000_000)) {
      last = !asking.get();
      Seen seen = ask(service);
      if (!seen.equals(changes.get(changes.size() - 1))) {
        changes.add(seen);
      }
    }
    return changes;
  }

  private static Seen ask(RequestService service) {
    Object[] row = {"ann", PYTHON.get("a"), PYTHON.get("b")};
    Answer answer =
        service
            .view("risk")
            .answer(List.<@Nullable Object[]>of(row), Deadline.in(Duration.ofMinutes(1)));
    List<@Nullable Object> outputs = Arrays.asList(answer.rows().get(0));
    return new Seen(
        answer.view().fingerprint(),
        outputs.get(0) instanceof Double score ? score : Double.NaN,
        outputs.subList(1, outputs.size()),
        Stream.of(answer.inputs().get(0).statuses()).anyMatch(Status.FILLING::equals));
  }
}
