package dev.footfall.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.BatchFunction;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.RequestView.Input;
import dev.footfall.feature.RequestView.Lookup;
import dev.footfall.feature.RequestView.Output;
import dev.footfall.feature.RequestView.Scoring;
import dev.footfall.feature.RequestView.Step;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The request has the cells 0 and 1, and NOW() is cell 2. A stored row is its key and a mark. */
class RequestEvaluatorTest {
  private final List<String> calls = new ArrayList<>();

  @Test
  void readsEachStoredRowOnceAndTheInputsOfARoundTogether() {
    RequestView view =
        view(List.of(lookup(0, 0, 3), lookup(0, 1, 4), lookup(1, 0, 5)), cell(3), cell(4), cell(5));

    assertThat(answer(view, row("a", "b"), row("b", "a"), row("a", "a")))
        .containsExactly(
            List.of("a!", "b!", "a!"), List.of("b!", "a!", "b!"), List.of("a!", "a!", "a!"));
    assertThat(calls)
        .containsExactly("start u [[a], [b]]", "start p [[a], [b]]", "wait u", "wait p");
  }

  @Test
  void aKeyFromAnEarlierJoinIsReadLaterUnlessItIsKnown() {
    RequestView view = view(List.of(lookup(0, 0, 3), lookup(0, 3, 4)), cell(4));

    assertThat(answer(view, row("a", null), row("a!", null)))
        .containsExactly(List.of("a!!"), List.of("a!!!"));
    assertThat(calls).containsExactly("start u [[a], [a!]]", "wait u", "start u [[a!!]]", "wait u");
  }

  @Test
  void aNullKeyReadsNothing() {
    RequestView view = view(List.of(lookup(0, 0, 3)), cell(3), cell(1));

    assertThat(answer(view, row(null, "x"))).containsExactly(Arrays.asList(null, "x"));
    assertThat(calls).isEmpty();
  }

  @Test
  void aRowThatFailsLeavesTheOthersInOneBatch() {
    Scoring scoring = new Scoring(new Doubling(calls), List.of(new Parsed(0)), 3);
    RequestView view =
        view(List.of(scoring), new ColumnReference(3, ValueType.DOUBLE, "score"), new Parsed(1));

    assertThat(answer(view, row("1", "NaN"), row("x", "5"), row("3", "y")))
        .containsExactly(
            Arrays.asList(2.0, null), Arrays.asList(null, 5.0), Arrays.asList(6.0, null));
    assertThat(calls).containsExactly("score 2");
  }

  private List<List<Object>> answer(RequestView view, Object[]... rows) {
    InputReader reader =
        (input, keys) -> {
          calls.add("start " + input.name() + " " + keys);
          return () -> {
            calls.add("wait " + input.name());
            return keys.stream().map(key -> new Object[] {key.get(0) + "!"}).toList();
          };
        };
    return new RequestEvaluator(view, getClass().getClassLoader())
        .evaluate(List.of(rows), 0, reader).stream().map(Arrays::asList).toList();
  }

  private static RequestView view(List<Step> steps, Expression... outputs) {
    return new RequestView(
        "v",
        "r",
        List.of(text("one"), text("other")),
        Set.of(),
        Stream.of("u", "p")
            .map(name -> new Input(name, false, List.of(text("id")), List.of(text("stat:mark"))))
            .toList(),
        steps,
        Stream.of(outputs).map(value -> new Output(value.canonical(), value, "")).toList(),
        Map.of(),
        "");
  }

  private static Object[] row(String one, String other) {
    return new Object[] {one, other};
  }

  private static Column text(String name) {
    return new Column(name, ValueType.STRING);
  }

  private static Lookup lookup(int input, int keyCell, int cell) {
    return new Lookup(input, List.of(cell(keyCell)), cell);
  }

  private static Expression cell(int index) {
    return new ColumnReference(index, ValueType.STRING, "cell" + index);
  }

  private record Parsed(int cell) implements Expression {
    @Override
    public ValueType type() {
      return ValueType.DOUBLE;
    }

    @Override
    public String canonical() {
      return "parsed" + cell;
    }

    @Override
    public IntStream cells() {
      return IntStream.of(cell);
    }

    @Override
    public Evaluator open(ClassLoader userCode) {
      return row -> Double.valueOf((String) row[cell]);
    }
  }

  private record Doubling(List<String> calls) implements BatchFunction {
    @Override
    public ValueType type() {
      return ValueType.DOUBLE;
    }

    @Override
    public Evaluator open() {
      return batch -> {
        calls.add("score " + batch.size());
        return batch.stream().map(row -> 2 * (double) row[0]).toArray();
      };
    }
  }
}
