package dev.footfall.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.schema.Expression;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlSelect;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compares the number, date and JSON functions with DuckDB's over awkward values. The expressions
 * are in the resource folder {@code functions}. A failure, a NULL and a number that is not finite
 * count as the same, because each makes a feature NULL.
 */
class FunctionsAgainstDuckDbTest {
  private static final Pattern LIST = Pattern.compile("(.*) \\{(.*)}");
  private static final List<List<@Nullable String>> ROWS = AwkwardRows.draw(16);
  private static final List<@Nullable Object[]> VALUES =
      ROWS.stream().map(AwkwardRows::parse).toList();
  private static final ClassLoader CLASSES = FunctionsAgainstDuckDbTest.class.getClassLoader();

  @ParameterizedTest
  @CsvSource({
    "numbers, UTC",
    "json, UTC",
    "times, America/New_York",
    "instants, America/New_York",
    "instants, America/Sao_Paulo",
    "instants, Asia/Kathmandu"
  })
  void giveTheSameValues(String file, String zone) throws IOException, SQLException {
    ExpressionCompiler compiler = compiler(zone);
    List<String> differences = new ArrayList<>();
    try (DuckRows duck = new DuckRows(zone, ROWS)) {
      for (String line : lines(file)) {
        List<String> spellings = Arrays.asList(line.split(" => "));
        List<@Nullable Object> expected = duck.evaluate(spellings.get(spellings.size() - 1));
        assertThat(expected).as(line).anyMatch(Objects::nonNull);
        Set<String> wrong = differences(compiler, spellings.get(0), expected);
        if (!wrong.isEmpty()) {
          differences.add(spellings.get(0) + ": " + wrong.stream().limit(4).toList());
        }
      }
    }
    assertThat(differences).isEmpty();
  }

  private static Set<String> differences(
      ExpressionCompiler compiler, String sql, List<@Nullable Object> expected) {
    SqlSelect select = (SqlSelect) Script.parse("SELECT " + sql).get(0).tree();
    Expression.Evaluator ours = compiler.compileStored(select.getSelectList().get(0)).open(CLASSES);
    Set<String> wrong = new TreeSet<>();
    for (int i = 0; i < ROWS.size(); i++) {
      Object actual = evaluate(ours, VALUES.get(i));
      if (!same(finite(actual), finite(expected.get(i)))) {
        wrong.add(cells(sql, ROWS.get(i)) + " gives " + actual + ", not " + expected.get(i));
      }
    }
    return wrong;
  }

  private static @Nullable Object evaluate(Expression.Evaluator ours, @Nullable Object[] row) {
    try {
      return ours.evaluate(row);
    } catch (RuntimeException thrownBySql) {
      return null;
    }
  }

  private static @Nullable Object finite(@Nullable Object value) {
    return value instanceof Number number && !Double.isFinite(number.doubleValue()) ? null : value;
  }

  private static boolean same(@Nullable Object actual, @Nullable Object expected) {
    if (!(actual instanceof Number ours && expected instanceof Number theirs)) {
      return Objects.equals(actual, expected);
    } else if (ours instanceof Double || ours instanceof Float) {
      double tolerance = ours instanceof Float ? 1e-7 : 1e-14;
      return Math.abs(ours.doubleValue() - theirs.doubleValue())
          <= tolerance * Math.abs(theirs.doubleValue());
    }
    return new BigDecimal(ours.toString()).compareTo(new BigDecimal(theirs.toString())) == 0;
  }

  /** Describes the cells of the row that the expression reads. */
  private static List<String> cells(String sql, List<@Nullable String> row) {
    List<String> words = Arrays.asList(sql.split("\\W+"));
    return IntStream.range(0, row.size())
        .filter(i -> words.contains(AwkwardRows.COLUMNS.get(i).name()))
        .mapToObj(i -> AwkwardRows.COLUMNS.get(i).name() + "=" + row.get(i))
        .toList();
  }

  private static ExpressionCompiler compiler(String zone) {
    UsedModels models = new UsedModels(ModelSource.inFolder(Path.of("")));
    ExpressionCompiler compiler =
        new ExpressionCompiler(
            new Planner(ZoneId.of(zone), CLASSES, models),
            new UserFunctions(CLASSES, models),
            new Warnings("functions"),
            false);
    AwkwardRows.COLUMNS.forEach(
        column -> compiler.add(column.name(), column.type(), column.name()));
    return compiler;
  }

  private static List<String> lines(String file) throws IOException {
    return IOUtils.resourceToString("/functions/" + file + ".txt", UTF_8)
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .flatMap(FunctionsAgainstDuckDbTest::expand)
        .toList();
  }

  private static Stream<String> expand(String line) {
    Matcher list = LIST.matcher(line);
    return list.matches()
        ? Arrays.stream(list.group(2).split(",")).map(item -> list.group(1).replace("@", item))
        : Stream.of(line);
  }
}
