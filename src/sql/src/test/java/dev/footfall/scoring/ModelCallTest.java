package dev.footfall.scoring;

import static dev.footfall.value.ValueType.BIGINT;
import static dev.footfall.value.ValueType.DOUBLE;
import static dev.footfall.value.ValueType.STRING;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OrtException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.feature.BatchFunction;
import dev.footfall.sql.ModelSource;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The models and Python's scores come from models/make_batches.py. */
class ModelCallTest {
  private static final Path MODELS = Path.of("src/test/resources/models/batches");
  private static final ValueType VECTOR = ValueType.array(DOUBLE);
  private static final int WIDTH = 11;

  @ParameterizedTest
  @ValueSource(strings = {"forest", "classes", "binary", "linear", "two_targets", "network"})
  void aBatchHasPythonsScores(String model) throws IOException {
    ObjectMapper json = new ObjectMapper();
    JsonNode expected = json.readTree(MODELS.resolve("expected.json").toFile());
    List<@Nullable Object[]> rows = new ArrayList<>();
    expected.get("inputs").forEach(input -> rows.add(row(json.convertValue(input, List.class))));
    ModelCall call = call(model, VECTOR);

    @Nullable Object[] scores = call.open().evaluate(rows);

    JsonNode python = expected.get(model);
    assertThat(call.type()).isEqualTo(python.get(0).isArray() ? VECTOR : DOUBLE);
    assertThat(numbers(json.valueToTree(scores))).containsExactly(numbers(python), within(1e-5));
  }

  @ParameterizedTest
  @CsvSource({
    "forest, true",
    "classes, true",
    "binary, true",
    "linear, true",
    "two_targets, true",
    "network, true",
    "matmul, true",
    "sum, ",
    "centred, false"
  })
  void aScoreHasTheSameBitsInEveryBatch(String model, @Nullable Boolean batched) {
    Random random = new Random(1);
    List<@Nullable Object[]> rows =
        Stream.generate(() -> row(random.doubles(WIDTH, -2, 2).boxed().toList()))
            .limit(1100)
            .toList();
    ModelCall call = call(model, VECTOR);
    BatchFunction.Evaluator scorer = call.open();

    @Nullable Object[] whole = scorer.evaluate(rows);

    assertThat(whole).doesNotContainNull();
    for (int size : new int[] {1, 2, 7, 50, 499}) {
      List<@Nullable Object> inParts = new ArrayList<>();
      for (int from = 0; from < rows.size(); from += size) {
        inParts.addAll(
            asList(scorer.evaluate(rows.subList(from, Math.min(from + size, rows.size())))));
      }
      assertThat(inParts).as("in batches of %d", size).isEqualTo(asList(whole));
    }
    // Whether the bits of a sum depend on its address differs between processors.
    if (batched != null) {
      assertThat(call.batched()).isEqualTo(batched);
    }
  }

  @ParameterizedTest
  @CsvSource({"one_row, false", "no_batch, false", "reshaped, false", "columns, true"})
  void aModelNeedNotTakeAMatrixOfRows(String model, boolean batched) {
    ModelCall call = call(model, DOUBLE, BIGINT);

    assertThat(score(call, row(1.0, 2L), row(null, 3L), row(4.0, 5L)))
        .containsExactly(12.0, null, 45.0);
    assertThat(call.batched()).isEqualTo(batched);
  }

  @ParameterizedTest
  @CsvSource({"lookup, 1", "lookup, 3", "lookup, 499", "elements, 3", "elements, 499"})
  void aRefusedRowOrANullIntegerAffectsNoOtherRow(String model, int every) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    List<@Nullable Double> expected = new ArrayList<>();
    for (long id = 1; id <= 500; id++) {
      // The model has 1,000 ids, and gives half of each.
      rows.add(row(id % 7 == 0 ? null : (Long) (id % every == 0 ? 1000 : id)));
      expected.add(id % 7 == 0 || id % every == 0 ? null : id / 2.0);
    }
    ModelCall call = call(model, BIGINT);

    assertThat(asList(call.open().evaluate(rows))).isEqualTo(expected);
    assertThat(call.batched()).isTrue();
  }

  @Test
  void aNegativeIdCountsFromTheEndOfItsTable() {
    assertThat(
            score(
                call("lookup", BIGINT),
                row(999L),
                row(-1L),
                row(-1000L),
                row(-1001L),
                row(Long.MIN_VALUE)))
        .containsExactly(499.5, 499.5, 0.0, null, null);
  }

  /** Each run that fails leaks its message. */
  @Test
  void anUnknownIdOrCategoryFailsNoRun() throws OrtException {
    ModelCall ids = call("lookup", BIGINT);
    ModelCall cities = call("cities", STRING, DOUBLE);

    assertThat(runner(ids).runAlone(row(1000L)).refused()).isTrue();
    assertThat(runner(cities).runAlone(row("rome", 0.0)).refused()).isTrue();
  }

  private static Runner runner(ModelCall call) {
    return new Runner(Sessions.of(call.model()), call.arguments());
  }

  @Test
  void anEncoderRefusesOnlyTheRowsWithUnknownCategories() {
    ModelCall call = call("cities", STRING, DOUBLE);

    assertThat(score(call, row("ely", 0.0), row("rome", 0.0), row(null, 0.0), row("york", 0.0)))
        .containsExactly(List.of(1.0, 2.0), null, null, List.of(3.0, 4.0));
    assertThat(call.batched()).isTrue();
  }

  @Test
  void aNullThatReachesUnroutedTreesAffectsNoOtherRow() {
    ModelCall call = call("../forest_imputing_a", DOUBLE, DOUBLE);

    assertThat(score(call, row(1.0, 1.0), row(1.0, null), row(null, 1.0), row(null, null)))
        .map(score -> score != null)
        .containsExactly(true, false, true, false);
    assertThat(call.batched()).isTrue();
  }

  @Test
  void classesAreInTheOrderOfTheirLabels() {
    // The model labels its columns 300, -1 and 20.
    assertThat(score(call("unsorted", VECTOR), row(List.of(0.5, 0.125, 0.375))))
        .containsExactly(List.of(0.125, 0.375, 0.5));
  }

  @Test
  void twoNumbersAreProbabilitiesIfTheyAddUpToOneOverZeros() {
    assertThat(score(call("softmax", DOUBLE, DOUBLE), row(0.0, 0.0))).containsExactly(0.5);
    assertThat(score(call("sigmoids", DOUBLE, DOUBLE), row(-100.0, 100.0))).containsExactly(1.0);
    assertThat(call("two_targets", VECTOR).type()).isEqualTo(VECTOR);
  }

  @Test
  void aModelThatMixesRowsOnlyByTheirTextsScoresEachAlone() {
    assertThat(score(call("centred_text", STRING, DOUBLE), row("york", 1.0), row("ely", 2.0)))
        .containsExactly(1.0, 2.0);
  }

  @Test
  void arraysMustFillTheInputsExactly() {
    assertThat(
            score(
                call("towers", VECTOR, ValueType.array(BIGINT)),
                row(List.of(1.0, 2.0), List.of(3L, 4L)),
                row(List.of(1.0), List.of(2L, 3L, 4L)),
                row(List.of(1.0, 2.0, 3.0), List.of(4L)),
                row(List.of(1.0, 2.0), List.of(3L)),
                row(List.of(1.0, 2.0), List.of(3L, 4L, 5L)),
                row(List.of(1.0, 2.0, 3.0, 4.0), List.of()),
                row(null, List.of(3L, 4L)),
                row(asList(1.0, null), List.of(3L, 4L))))
        .containsExactly(List.of(1.0, 2.0, 3.0, 4.0), null, null, null, null, null, null, null);
    assertThat(score(call("towers", VECTOR), row(List.of(1.0, 2.0, 3.0, 4.0))))
        .containsExactly(List.of(1.0, 2.0, 3.0, 4.0));
  }

  @Test
  void aNullElementIsAMissingValue() {
    assertThat(score(call("../boosted", VECTOR), row(asList(1.0, null))))
        .doesNotContainNull()
        .isEqualTo(score(call("../boosted", DOUBLE, DOUBLE), row(1.0, null)));
  }

  private static ModelCall call(String model, ValueType... arguments) {
    return ModelCall.of(ModelSource.inFolder(MODELS).read(model + ".onnx"), List.of(arguments));
  }

  private static @Nullable Object[] row(@Nullable Object value) {
    return new Object[] {value};
  }

  private static @Nullable Object[] row(@Nullable Object first, @Nullable Object second) {
    return new Object[] {first, second};
  }

  private static List<@Nullable Object> score(ModelCall call, @Nullable Object[]... rows) {
    return asList(call.open().evaluate(asList(rows)));
  }

  private static double[] numbers(JsonNode node) {
    return node.isArray()
        ? IntStream.range(0, node.size())
            .boxed()
            .flatMapToDouble(i -> DoubleStream.of(numbers(node.get(i))))
            .toArray()
        : new double[] {node.asDouble(Double.NaN)};
  }
}
