package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares training sets over keyed tables and joins with a search through all the versions. */
class KeyedTrainingSetTest {
  private static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
  private static final long MINUTE = 60_000;
  private static final int ITEMS = 40;
  private static final String TABLES =
      """
      CREATE TABLE items (id INT, user_id STRING, parent INT, price INT, seen TIMESTAMP_LTZ(3), PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'items', 'format' = 'debezium-json');
      CREATE TABLE clicks (user_id STRING, event_time TIMESTAMP_LTZ(3), item INT)
      WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'json');
      """;

  @TempDir Path folder;

  private final Random random = new Random(21);
  private final List<Item> log = IntStream.range(0, 400).mapToObj(this::randomItem).toList();
  private final List<Label> labels =
      Stream.generate(() -> new Label(user(), time())).limit(300).toList();

  private record Item(
      int lsn, int id, long time, boolean deleted, String user, int parent, int price, long seen) {}

  private record Click(String user, long time, Integer item) {}

  private record Label(String user, long asOf) {}

  @Test
  void asKnownALabelSeesTheNewestVersionThatHadArrived() throws IOException {
    run(
        "SELECT user_id, COUNT(*) AS n, MAX(price) AS most FROM items GROUP BY user_id",
        "--as-known",
        "--arrival=seen");

    assertFeatures(
        label -> {
          List<Integer> prices =
              owned(label, item -> item.deleted() || item.seen() < label.asOf()).toList();
          return prices.size()
              + ","
              + prices.stream().max(Integer::compare).map(String::valueOf).orElse("");
        });
  }

  @Test
  void aTableThatIsBothCountedAndJoinedTwiceIsReadOnce() throws IOException {
    List<Click> clicks =
        Stream.generate(
                () -> new Click(user(), time(), random.nextInt(9) == 0 ? null : random.nextInt(45)))
            .limit(500)
            .toList();
    Path file =
        Files.write(
            folder.resolve("clicks.jsonl"),
            clicks.stream()
                .map(
                    it ->
                        "{\"user_id\":\"%s\",\"event_time\":%d,\"item\":%s}"
                            .formatted(it.user(), it.time(), it.item()))
                .toList());

    CommandResult result =
        run(
            """
            SELECT user_id, COUNT(*) AS n, COALESCE(SUM(price), 0) AS total FROM (
              SELECT user_id, price FROM items UNION ALL
              SELECT c.user_id, p.price FROM clicks c
              JOIN items FOR SYSTEM_TIME AS OF c.event_time AS i ON i.id = c.item
              LEFT JOIN items FOR SYSTEM_TIME AS OF c.event_time AS p ON p.id = i.parent)
            GROUP BY user_id""",
            "--input=clicks=" + file);

    assertThat(result.err()).contains("900 accepted");
    assertFeatures(
        label -> {
          List<Integer> prices = new ArrayList<>(owned(label, item -> true).toList());
          for (Click click : clicks) {
            Predicate<Item> then = item -> item.time() <= click.time();
            if (click.user().equals(label.user()) && click.time() < label.asOf()) {
              newest(click.item(), then)
                  .ifPresent(
                      item -> prices.add(newest(item.parent(), then).map(Item::price).orElse(0)));
            }
          }
          return prices.size() + "," + prices.stream().mapToInt(Integer::intValue).sum();
        });
  }

  private Stream<Integer> owned(Label label, Predicate<Item> known) {
    return IntStream.range(0, ITEMS)
        .mapToObj(id -> newest(id, known.and(item -> item.time() < label.asOf())))
        .flatMap(Optional::stream)
        .filter(item -> item.user().equals(label.user()))
        .map(Item::price);
  }

  private Optional<Item> newest(Integer id, Predicate<Item> counts) {
    return log.stream()
        .filter(counts.and(item -> id != null && item.id() == id))
        .max(Comparator.comparingLong(Item::time).thenComparingInt(Item::lsn))
        .filter(item -> !item.deleted());
  }

  private void assertFeatures(Function<Label, String> expected) throws IOException {
    assertThat(Files.readAllLines(folder.resolve("set.csv")).stream().skip(1))
        .containsExactlyElementsOf(
            labels.stream().map(label -> line(label) + "," + expected.apply(label)).toList());
  }

  private CommandResult run(String query, String... options) throws IOException {
    Path items = Files.createDirectory(folder.resolve("items"));
    Files.write(items.resolve("a.jsonl"), log.stream().skip(200).map(this::record).toList());
    Files.write(items.resolve("b.jsonl"), log.stream().limit(200).map(this::record).toList());
    Path sql =
        Files.writeString(folder.resolve("f.sql"), TABLES + "CREATE VIEW v AS " + query + ";");
    Path labelFile =
        Files.write(
            folder.resolve("labels.csv"),
            Stream.concat(Stream.of("user_id,as_of"), labels.stream().map(this::line)).toList());
    CommandResult result =
        CommandResult.of(
            Stream.concat(
                    Stream.of(
                        "training-set",
                        "--sql=" + sql,
                        "--input=items=" + items,
                        "--labels=" + labelFile,
                        "--output=" + folder.resolve("set.csv")),
                    Stream.of(options))
                .toArray(String[]::new));
    assertThat(folder.resolve("set.csv")).as(result.err()).exists();
    return result;
  }

  private String line(Label label) {
    return label.user() + "," + Instant.ofEpochMilli(label.asOf());
  }

  private String record(Item item) {
    String change =
        item.deleted()
            ? "\"op\":\"d\",\"before\":{\"id\":%d}".formatted(item.id())
            : "\"op\":\"u\",\"after\":{\"id\":%d,\"user_id\":\"%s\",\"parent\":%d,\"price\":%d,\"seen\":\"%s\"}"
                .formatted(
                    item.id(),
                    item.user(),
                    item.parent(),
                    item.price(),
                    Instant.ofEpochMilli(item.seen()));
    return "{%s,\"source\":{\"ts_ms\":%d,\"lsn\":%d}}".formatted(change, item.time(), item.lsn());
  }

  private Item randomItem(int lsn) {
    long time = time();
    return new Item(
        lsn,
        random.nextInt(ITEMS),
        time,
        random.nextInt(5) == 0,
        user(),
        random.nextInt(ITEMS),
        random.nextInt(100),
        time + random.nextInt(-2, 12) * MINUTE);
  }

  private String user() {
    return "u" + random.nextInt(6);
  }

  /** With so few instants, versions, events and labels often share one. */
  private long time() {
    return START + random.nextInt(40) * MINUTE;
  }
}
