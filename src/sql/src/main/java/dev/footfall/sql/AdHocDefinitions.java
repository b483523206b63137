package dev.footfall.sql;

import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.flink.sql.parser.ddl.SqlCreateFunction;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlCreateView;
import org.apache.flink.sql.parser.ddl.SqlSet;

/**
 * Generates a definitions file for one view that a user has created in the SQL client. The file
 * combines the view with the event tables that it reads and the functions of an existing pipeline.
 */
public final class AdHocDefinitions {
  /** The pipeline's statements, without its request tables, which hold no rows to query. */
  private final List<Statement> host;

  /** Parses the text of the pipeline's own definitions file. */
  public AdHocDefinitions(String hostSource) {
    host =
        DeepStack.run(() -> Script.parse(hostSource)).stream()
            .filter(statement -> !RequestTableCompiler.isOne(statement.tree()))
            .toList();
  }

  /** The classes of the pipeline's functions, by name in lower case. */
  public Map<String, String> functions() {
    Map<String, String> classes = new TreeMap<>();
    for (Statement statement : host) {
      if (statement.tree() instanceof SqlCreateFunction create) {
        String[] path = create.getFunctionIdentifier();
        classes.put(
            path[path.length - 1].toLowerCase(Locale.ROOT),
            create.getFunctionClassName().getValueAs(String.class));
      }
    }
    return classes;
  }

  /**
   * Returns the names of the pipeline's event tables, which is much quicker than compiling them.
   */
  public List<String> tableNames() {
    return host.stream().flatMap(statement -> tableName(statement).stream()).toList();
  }

  /** Whether the pipeline has a table with no primary key. */
  public boolean hasEvents() {
    return host.stream()
        .anyMatch(
            statement ->
                statement.tree() instanceof SqlCreateTable table
                    && table.getFullConstraints().isEmpty());
  }

  private static Optional<String> tableName(Statement statement) {
    return statement.tree() instanceof SqlCreateTable table
        ? Optional.of(Names.simple(table.getTableName()))
        : Optional.empty();
  }

  /** Compiles the pipeline's event tables, without compiling its views. */
  public List<EventTable> tables(ClassLoader userCode) {
    return DefinitionCompiler.compileTables(preamble("", tableNames()), userCode);
  }

  /**
   * Returns the text of a definitions file that has just this view.
   *
   * @param columns the names to give the query's columns; empty to keep the query's own names
   * @param functions the classes of additional functions, by name. The file declares those that the
   *     query calls.
   */
  public String withView(
      String pipeline,
      String table,
      List<String> columns,
      String query,
      Map<String, String> functions) {
    SqlNode tree = Script.parse(query).get(0).tree();
    Set<String> called = Trees.walk(tree).map(Trees::name).collect(Collectors.toSet());
    String declarations =
        functions.entrySet().stream()
            .filter(
                function ->
                    called.contains(function.getKey().toUpperCase(Locale.ROOT))
                        && !functions().containsKey(function.getKey()))
            .map(
                function ->
                    "CREATE FUNCTION %s AS %s;\n"
                        .formatted(
                            SqlText.name(function.getKey()), SqlText.literal(function.getValue())))
            .collect(Collectors.joining());
    String names = columns.stream().map(SqlText::name).collect(Collectors.joining(", "));
    return "SET 'pipeline.name' = %s;\n%sCREATE VIEW %s%s AS\n%s;\n"
        .formatted(
            SqlText.literal(pipeline),
            preamble(declarations, tablesIn(tree)),
            SqlText.name(table),
            names.isEmpty() ? "" : " (" + names + ")",
            SqlText.exact(UnionsInWith.wrap(tree)));
  }

  /**
   * Returns the pipeline's statements, except its views, its name and any other tables than these.
   * Each semicolon is on a new line, because a statement may end in a comment.
   */
  private String preamble(String more, List<String> tables) {
    return host.stream()
            .filter(statement -> tableName(statement).stream().allMatch(tables::contains))
            .filter(
                statement ->
                    !(statement.tree() instanceof SqlCreateView)
                        && !(statement.tree() instanceof SqlSet set
                            && FileSettings.PIPELINE.equals(set.getKeyString())))
            .map(statement -> statement.text().strip() + "\n;\n")
            .collect(Collectors.joining())
        + more;
  }

  /**
   * Returns the tables that a query reads, or all if it reads none, so that an error can list them.
   */
  private List<String> tablesIn(SqlNode query) {
    Set<String> read =
        Trees.walk(query)
            .flatMap(
                node ->
                    node instanceof SqlSelect select
                        ? Stream.ofNullable(select.getFrom())
                        : Stream.empty())
            .flatMap(AdHocDefinitions::namesIn)
            .collect(Collectors.toSet());
    List<String> known = tableNames().stream().filter(read::contains).toList();
    return known.isEmpty() ? tableNames() : known;
  }

  private static Stream<String> namesIn(SqlNode from) {
    if (from instanceof SqlIdentifier name) {
      return Stream.of(name.names.get(name.names.size() - 1));
    } else if (from instanceof SqlJoin join) {
      return Stream.concat(namesIn(join.getLeft()), namesIn(join.getRight()));
    }
    return from.isA(Set.of(SqlKind.AS, SqlKind.SNAPSHOT, SqlKind.LATERAL))
        ? namesIn(((SqlCall) from).operand(0))
        : Stream.empty();
  }
}
