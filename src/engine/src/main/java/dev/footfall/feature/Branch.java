package dev.footfall.feature;

import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Join;
import dev.footfall.schema.UserKeys;
import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way in which events enter a view. A view has a branch for each operand of its UNION ALL, or
 * else just one. Its expressions read the table's event row, with a cell added for each {@link
 * Unnest}.
 *
 * @param table the name of the event table
 * @param unnests in the order in which they are joined
 * @param groupKeys for each inner grouping of the events, innermost first, the key columns that the
 *     next grouping lacks
 * @param where the WHERE without its time bounds
 * @param terms by the measure's index. A measure has none if no event of the branch can count in
 *     it.
 * @param keyed whether the table is keyed, so that its rows can also leave the view
 */
public record Branch(
    String table,
    List<Unnest> unnests,
    List<Expression> keys,
    List<List<Expression>> groupKeys,
    @Nullable Expression where,
    Map<Integer, Term> terms,
    boolean keyed)
    implements Serializable {

  /**
   * What a branch contributes to one measure.
   *
   * @param filter the FILTER without its time bounds
   * @param meaning a hash of the aggregate, its window and all that the branch evaluates for it,
   *     but not of the table
   * @param fingerprint the meaning, with a suffix for whatever else sets the term apart in its
   *     pipeline
   */
  public record Term(
      List<Expression> arguments, @Nullable Expression filter, String meaning, String fingerprint)
      implements Serializable {
    public Term {
      arguments = List.copyOf(arguments);
    }

    public Term(List<Expression> arguments, @Nullable Expression filter, String meaning) {
      this(arguments, filter, meaning, meaning);
    }
  }

  public Branch {
    unnests = List.copyOf(unnests);
    keys = List.copyOf(keys);
    groupKeys = List.copyOf(groupKeys);
    terms = Map.copyOf(terms);
  }

  /** Creates a branch that reads an event table. */
  public Branch(
      String table,
      List<Unnest> unnests,
      List<Expression> keys,
      List<List<Expression>> groupKeys,
      @Nullable Expression where,
      Map<Integer, Term> terms) {
    this(table, unnests, keys, groupKeys, where, terms, false);
  }

  /** Creates a branch of a view that groups its events once. */
  public Branch(
      String table,
      List<Unnest> unnests,
      List<Expression> keys,
      @Nullable Expression where,
      Map<Integer, Term> terms) {
    this(table, unnests, keys, List.of(), where, terms);
  }

  Branch withTerms(Map<Integer, Term> others) {
    return new Branch(table, unnests, keys, groupKeys, where, others, keyed);
  }

  /**
   * Whether the term depends on a field of the branch's table, if only through the key of a join.
   * Canonical texts name a field by its source.
   */
  public boolean reads(Term term, EventTable.Field field) {
    return mentions(term, "field('" + field.source().replace("'", "''") + "', ");
  }

  /** Whether the text occurs in the canonical text of any expression that the term depends on. */
  public boolean mentions(Term term, String reference) {
    String inKey = Join.inKey(reference);
    return expressions(term)
        .map(Expression::canonical)
        .anyMatch(text -> text.contains(reference) || text.contains(inKey));
  }

  /** Returns all the expressions that the term depends on. */
  public Stream<Expression> expressions(Term term) {
    return Stream.of(
            unnests.stream().map(Unnest::collection),
            keys.stream(),
            groupKeys.stream().flatMap(List::stream),
            Stream.ofNullable(where),
            Stream.ofNullable(term.filter()),
            term.arguments().stream())
        .flatMap(expressions -> expressions);
  }

  /** Returns the expressions that any of the terms depends on. */
  public Stream<Expression> expressions() {
    return Stream.concat(Stream.of(new Term(List.of(), null, "")), terms.values().stream())
        .flatMap(this::expressions);
  }

  boolean isKeyedByUser(EventTable events) {
    return !keyed
        && keys.size() == 1
        && keys.get(0).type().equals(ValueType.STRING)
        && isUserCell(keys.get(0), events);
  }

  /**
   * Returns the indexes of the key columns that hold the user's id, with the column itself first.
   */
  List<Integer> userColumns(EventTable events) {
    return IntStream.concat(
            IntStream.range(0, keys.size()).filter(i -> isUserCell(keys.get(i), events)),
            IntStream.range(0, keys.size()).filter(i -> UserKeys.isUser(keys.get(i), events)))
        .boxed()
        .toList();
  }

  private static boolean isUserCell(Expression key, EventTable events) {
    return key instanceof ColumnReference column
        && column.index() == events.indexOf(EventTable.USER_ID);
  }
}
