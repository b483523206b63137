package dev.footfall.erasure;

import dev.footfall.feature.Branch;
import dev.footfall.feature.Level;
import dev.footfall.feature.RowAggregate;
import dev.footfall.feature.View;
import dev.footfall.schema.Expression;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Follows some fields of an event through a view's levels, to find the features whose values can
 * contain them. A count contains no field.
 *
 * @param contains whether an expression of a branch can contain one of the fields
 */
record ShownFields(View view, List<Branch> branches, Predicate<Expression> contains) {
  /** Returns the indexes of the group row's aggregates that can contain a field. */
  Set<Integer> aggregates() {
    Level ranked = view.nesting().ranked();
    Set<Integer> shown =
        ranked == null ? measures() : aggregates(ranked, cell -> isRankedColumn(ranked, cell));
    boolean inKeys =
        branches.stream()
                .flatMap(branch -> branch.groupKeys().stream())
                .flatMap(List::stream)
                .anyMatch(contains)
            || (ranked != null
                && view.nesting().rankedKeys().stream()
                    .flatMap(List::stream)
                    .anyMatch(cell -> isRankedColumn(ranked, cell)));
    for (Level level : view.nesting().grouped()) {
      Set<Integer> inner = shown;
      shown =
          aggregates(
              level,
              cell ->
                  cell < level.keys()
                      ? inKeys && cell >= view.keys().size()
                      : inner.contains(cell - level.keys()));
    }
    return shown;
  }

  private Set<Integer> measures() {
    return indexes(
        view.measures().size(),
        index ->
            !view.measures().get(index).call().function().counts()
                && arguments(index).flatMap(List::stream).anyMatch(contains));
  }

  private static Set<Integer> aggregates(Level level, Predicate<Integer> isShown) {
    return indexes(
        level.aggregates().size(),
        index -> {
          RowAggregate aggregate = level.aggregates().get(index);
          return !aggregate.call().function().counts()
              && aggregate.cells().stream().anyMatch(isShown);
        });
  }

  /** A ranked row's cells are its time, and then the last arguments of the view's measure. */
  private boolean isRankedColumn(Level ranked, int cell) {
    return cell > 0
        && arguments(0)
            .anyMatch(all -> contains.test(all.get(all.size() - ranked.columns().size() + cell)));
  }

  private Stream<List<Expression>> arguments(int measure) {
    return branches.stream()
        .flatMap(branch -> Stream.ofNullable(branch.terms().get(measure)))
        .map(Branch.Term::arguments);
  }

  private static Set<Integer> indexes(int count, Predicate<Integer> wanted) {
    return IntStream.range(0, count).boxed().filter(wanted).collect(Collectors.toSet());
  }
}
