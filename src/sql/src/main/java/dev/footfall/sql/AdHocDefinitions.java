package dev.footfall.sql;

import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateFunction;
import org.apache.flink.sql.parser.ddl.SqlCreateView;
import org.apache.flink.sql.parser.ddl.SqlSet;

/**
 * Writes the definitions file that runs one view of the SQL client over a pipeline's event table.
 */
public final class AdHocDefinitions {
  private final List<Statement> host;

  /** Takes the text of the pipeline's own file. */
  public AdHocDefinitions(String hostSource) {
    host = Script.parse(hostSource);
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

  /** The pipeline's event table, with none of its views compiled. */
  public EventTable events(ClassLoader userCode) {
    return DefinitionCompiler.compileEvents(preamble(""), userCode);
  }

  /**
   * The file's text.
   *
   * @param columns the names of the query's columns; empty for its own
   * @param functions further functions' classes by name, of which the query's are declared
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
            preamble(declarations),
            SqlText.name(table),
            names.isEmpty() ? "" : " (" + names + ")",
            SqlText.exact(tree));
  }

  /** Each statement is followed by a line break, since it may end in a comment. */
  private String preamble(String more) {
    return host.stream()
            .filter(
                statement ->
                    !(statement.tree() instanceof SqlCreateView)
                        && !(statement.tree() instanceof SqlSet set
                            && FileSettings.PIPELINE.equals(set.getKeyString())))
            .map(statement -> statement.text().strip() + "\n;\n")
            .collect(Collectors.joining())
        + more;
  }
}
