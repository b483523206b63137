package dev.footfall.feature;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A query over what a caller sends, which is computed when asked and has no table.
 *
 * <p>Its expressions read one <em>request row</em>. The cells of that row are the request's
 * columns, then {@code NOW()}, and then the cells of each step in turn.
 *
 * @param table the name of the request table
 * @param request the physical columns of the request table
 * @param required the names of those that are NOT NULL
 * @param inputs the stored views and keyed tables that it reads, each once
 * @param steps each after those whose cells it reads
 * @param models the hashes of the models that it uses, by path
 * @param fingerprint changes when the meaning of an output does, as with another model or another
 *     definition of a stored feature
 */
public record RequestView(
    String name,
    String table,
    List<Column> request,
    Set<String> required,
    List<Input> inputs,
    List<Step> steps,
    List<Output> outputs,
    Map<String, String> models,
    String fingerprint)
    implements Serializable {

  /**
   * A stored view or a keyed table.
   *
   * @param keys its key columns, in the order of its GROUP BY or primary key
   * @param columns those that any of its lookups reads: a view's features by qualifier, or a keyed
   *     table's physical and computed columns by name
   */
  public record Input(String name, boolean keyed, List<Column> keys, List<Column> columns)
      implements Serializable {
    public Input {
      keys = List.copyOf(keys);
      columns = List.copyOf(columns);
    }

    public List<String> columnNames() {
      return columns.stream().map(Column::name).toList();
    }
  }

  /** Something that fills further cells of the request row. */
  public sealed interface Step extends Serializable {
    /** The index of the first cell that it fills. */
    int cell();

    /** The expressions that it needs first. */
    List<Expression> arguments();
  }

  /**
   * A LEFT JOIN, which fills one cell for each of its input's columns.
   *
   * @param input an index in {@link #inputs}
   * @param arguments an expression for each key column, whose text is that of the column's value
   */
  public record Lookup(int input, List<Expression> arguments, int cell) implements Step {
    public Lookup {
      arguments = List.copyOf(arguments);
    }

    /** Returns the lookups among some steps, in their order. */
    public static List<Lookup> among(List<Step> steps) {
      return steps.stream().filter(Lookup.class::isInstance).map(Lookup.class::cast).toList();
    }

    /** Whether its key is computed from this cell of the request row. */
    public boolean reads(int cell) {
      return arguments.stream().flatMapToInt(Expression::cells).anyMatch(each -> each == cell);
    }
  }

  /** A call of PREDICT, which fills one cell. */
  public record Scoring(BatchFunction model, List<Expression> arguments, int cell) implements Step {
    public Scoring {
      arguments = List.copyOf(arguments);
    }
  }

  /**
   * One column of the answer.
   *
   * @param sql the expression as the user wrote it
   */
  public record Output(String name, Expression value, String sql) implements Serializable {
    public Column column() {
      return new Column(name, value.type());
    }
  }

  public RequestView {
    request = List.copyOf(request);
    required = Set.copyOf(required);
    inputs = List.copyOf(inputs);
    steps = List.copyOf(steps);
    outputs = List.copyOf(outputs);
    models = Map.copyOf(models);
  }

  public List<Column> columns() {
    return outputs.stream().map(Output::column).toList();
  }

  /** Returns the index of the cell that holds {@code NOW()}. */
  public int nowCell() {
    return request.size();
  }

  public List<Lookup> lookups() {
    return Lookup.among(steps);
  }

  /** Whether the key of any lookup is computed from this cell of the request row. */
  public boolean joinsOn(int cell) {
    return lookups().stream().anyMatch(lookup -> lookup.reads(cell));
  }

  public Input input(Lookup lookup) {
    return inputs.get(lookup.input());
  }

  /** Returns the type of each cell of the request row. */
  public List<ValueType> cellTypes() {
    List<ValueType> types = new ArrayList<>(request.stream().map(Column::type).toList());
    types.add(ValueType.INSTANT);
    for (Step step : steps) {
      if (step instanceof Lookup lookup) {
        input(lookup).columns().forEach(column -> types.add(column.type()));
      } else {
        types.add(((Scoring) step).model().type());
      }
    }
    return types;
  }

  /**
   * Groups the steps into rounds. No step reads the cells of its own round or a later one, so the
   * lookups of a round can be made at the same time.
   */
  public List<List<Step>> rounds() {
    int[] filledBy = new int[cellTypes().size()];
    List<List<Step>> rounds = new ArrayList<>();
    for (Step step : steps) {
      int round =
          step.arguments().stream()
              .flatMapToInt(Expression::cells)
              .map(cell -> filledBy[cell])
              .max()
              .orElse(0);
      if (round == rounds.size()) {
        rounds.add(new ArrayList<>());
      }
      rounds.get(round).add(step);
      int width = step instanceof Lookup lookup ? input(lookup).columns().size() : 1;
      Arrays.fill(filledBy, step.cell(), step.cell() + width, round + 1);
    }
    return rounds;
  }
}
