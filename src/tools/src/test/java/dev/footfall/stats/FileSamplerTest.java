package dev.footfall.stats;

import static dev.footfall.stats.MemoryTable.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.event.text.CsvOptions;
import dev.footfall.file.CsvUse;
import dev.footfall.file.InputTable;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSamplerTest {
  private static final int USERS = 120;
  private static final Column[] FEATURES = {
    new Column("stat:orders", ValueType.BIGINT),
    new Column("model:score", ValueType.of(ValueType.Kind.FLOAT)),
    new Column("stat:spend", ValueType.decimal(10, 2)),
    new Column("stat:vip", ValueType.BOOLEAN),
    new Column("stat:shop", ValueType.STRING),
    new Column("stat:recent", ValueType.array(ValueType.STRING)),
    new Column("stat:seen", ValueType.INSTANT),
    new Column("stat:by_type", ValueType.map(ValueType.STRING, ValueType.INT)),
    new Column("base:born", ValueType.of(ValueType.Kind.DATE)),
    new Column("stat:wakes", ValueType.of(ValueType.Kind.TIME, 3, 0)),
    new Column("stat:pair", ValueType.row(List.of("n"), List.of(ValueType.INT)))
  };

  @TempDir Path folder;
  private final MemoryTable table = new MemoryTable(List.of("user_id"), FEATURES);
  private final List<String> warnings = new ArrayList<>();

  @BeforeEach
  void fill() {
    IntStream.range(0, USERS).forEach(user -> table.put(List.of("u" + user), values(user)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"train.csv", "train.jsonl", "train.parquet"})
  void theRowsOfTheTableDoNotDriftFromThemselves(String name) throws IOException {
    Location file = Location.of(folder.resolve(name));
    Column[] columns = ArrayUtils.addFirst(FEATURES, new Column("user_id", ValueType.STRING));
    try (OutputTable out = new OutputTable(file, List.of(columns), CsvUse.PROGRAM)) {
      // The busiest user has most of the labels, and still counts once.
      IntStream.range(-500, USERS)
          .map(user -> Math.max(0, user))
          .forEach(user -> out.write(ArrayUtils.insert(0, values(user), "u" + user)));
      out.commit();
    }

    assertThat(table.against(summary(file, 1_000)).features())
        .hasSameSizeAs(FEATURES)
        .allSatisfy(
            feature -> {
              assertThat(feature.drift().psi()).as(feature.feature()).isZero();
              assertThat(feature.baseline().quantiles()).isEqualTo(feature.now().quantiles());
            });
  }

  @Test
  void aFileThatPandasSavedAgainMeansTheSame() throws IOException {
    Location file =
        csv(
            ",as_of,orders,model_score,VIP,stat:shop,recent,seen",
            user ->
                "%d,2020-01-01 02:00:00+00:00,%s,0.%d,%s,%s,\"%s\",2020-01-01 01:%02d:00+00:00"
                    .formatted(
                        user,
                        user % 4 == 0 ? "" : user % 4 + ".0",
                        user % 10,
                        user % 3 == 0 ? "True" : "False",
                        user % 3 == 0 ? "" : user % 3 + ".0",
                        Collections.nCopies(user % 5, "'a'"),
                        59 - user % 60));

    assertThat(table.against(summary(file, 1_000)).features())
        .filteredOn(feature -> feature.baseline() != null)
        .hasSize(6)
        .allSatisfy(
            feature -> {
              assertThat(feature.drift().psi()).as(feature.feature()).isZero();
              assertThat(feature.baseline().quantiles()).isEqualTo(feature.now().quantiles());
            });
  }

  @Test
  void aLargeFileIsSampledFromEndToEnd() throws IOException {
    List<String> lines = IntStream.range(0, 5_000).mapToObj(row -> row + "," + row).toList();
    Path file = folder.resolve("sorted.csv");
    Files.write(file, Stream.concat(Stream.of("user_id,orders"), lines.stream()).toList());

    Summary summary = summary(Location.of(file), 400);
    assertThat(summary.rows()).isEqualTo(400);
    assertThat(summary.features().get("stat:orders").quantiles().get("0.5"))
        .isBetween(2_100.0, 2_900.0);
  }

  @Test
  void aPrintedNumpyArrayIsLeftOutWithAWarning() throws IOException {
    Location file = csv("orders,recent", user -> "1," + (user < 50 ? "[]" : "['a' 'b']"));

    assertThat(summary(file, 1_000).features()).containsOnlyKeys("stat:orders");
    assertThat(warnings).singleElement().asString().contains(":52: stat:recent is not JSON");
  }

  @Test
  void infinityCountsAsNull() throws IOException {
    Location file = csv("user_id,score", user -> user + "," + (user < 6 ? "-inf" : "1.125"));

    assertThat(summary(file, 1_000).features().get("model:score").nulls()).isEqualTo(6);
  }

  @Test
  void aMistakeIsNamed() {
    assertThatThrownBy(() -> summary(csv("user_id,other", user -> user + ",1"), 100))
        .hasMessageContainingAll("none of the features of view", "'other'");
    assertThatThrownBy(() -> summary(csv("user_id,vip", user -> user + ",maybe"), 100))
        .hasMessageContaining("train.csv:2: 'maybe' does not fit the type BOOLEAN of stat:vip");
    assertThatThrownBy(() -> summary(csv("user_id;orders", user -> user + ";1.200"), 100))
        .hasMessageContaining("train.csv:2: the point in '1.200' may mark thousands");
    assertThatThrownBy(() -> summary(csv("user_id,seen", user -> user + ",noon"), 100))
        .hasMessageContaining("train.csv:2: seen is not a time");
  }

  private static Object[] values(int user) {
    return new Object[] {
      user % 4 == 0 ? null : (long) (user % 4),
      user % 10 / 10f,
      BigDecimal.valueOf(user * 150L, 2),
      user % 3 == 0,
      user % 3 == 0 ? "" : "" + user % 3,
      Collections.nCopies(user % 5, "a"),
      NOW.minusSeconds(60L * (user % 60 + 1)),
      user % 2 == 0 ? Map.of() : Map.of("buy", user),
      LocalDate.of(1930 + user % 70, 1, 1),
      LocalTime.of(user % 24, 30),
      user % 2 == 0 ? null : List.of(user)
    };
  }

  private Location csv(String header, IntFunction<String> row) throws IOException {
    Stream<String> lines =
        Stream.concat(Stream.of(header), IntStream.range(0, USERS).mapToObj(row));
    return Location.of(Files.write(folder.resolve("train.csv"), lines.toList()));
  }

  private Summary summary(Location file, int rows) {
    InputTable input = InputTable.open(file, CsvOptions.ofCommandLine(Map.of()));
    return Summary.of(new FileSampler(table.subject, input, NOW, warnings::add).sample(rows), "f");
  }
}
