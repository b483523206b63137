package dev.footfall.sql;

import dev.footfall.FootfallException;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ModelFile;
import dev.footfall.schema.StateNames;
import dev.footfall.schema.Subscription;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.flink.sql.parser.ddl.SqlCreateFunction;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlCreateView;
import org.apache.flink.sql.parser.ddl.SqlSet;

/**
 * Compiles a definitions file into {@link Definitions}. It is the entry point of this package. An
 * error in the file throws a {@link DefinitionsException} with a message of the form {@code
 * features.sql:12: cause}.
 */
public final class DefinitionCompiler {
  private final FileSettings settings;
  private final UserFunctions functions;
  private final CompileContext context;
  private final Relations relations;
  private final ClassLoader userCode;
  private final List<View> views = new ArrayList<>();
  private final List<TableCells> tables = new ArrayList<>();
  private final RequestQueries requests = new RequestQueries();
  private final List<RequestView> requestViews = new ArrayList<>();

  private DefinitionCompiler(
      FileSettings settings, String fileName, ClassLoader userCode, UsedModels models) {
    this.settings = settings;
    this.functions = new UserFunctions(userCode, models);
    Planner planner = new Planner(settings.zone(), userCode, models);
    Warnings warnings = new Warnings(fileName);
    this.context = new CompileContext(settings.zone(), planner, warnings);
    this.relations = new Relations(new Unions(planner, settings.zone()));
    this.userCode = userCode;
  }

  /** Compiles a UTF-8 file, whose functions are on the thread's context class path. */
  public static Definitions compile(Path file) {
    String text = read(file);
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    ModelSource models = ModelSource.inFolder(file.toAbsolutePath().resolveSibling(""));
    return FormatCheck.passed(
        compile(text, file.toString(), userCode, models), text, file.toString(), userCode);
  }

  /**
   * Compiles the stored definitions of a pipeline. Their functions must be on the thread's context
   * class path.
   */
  public static Definitions compile(
      Manifest stored, Function<String, Optional<ModelFile>> modelsByHash) {
    return compile(
            stored.definitions(),
            "pipeline " + stored.pipeline(),
            Thread.currentThread().getContextClassLoader(),
            ModelSource.stored(stored.models(), modelsByHash))
        .continuing(stored);
  }

  /** Returns a stored manifest with what format 1 lacks: its table's name, and its state names. */
  public static Manifest completed(Manifest stored) {
    if (!stored.names().equals(StateNames.NONE)) {
      return stored;
    }
    return eventTables(stored).stream()
        .findFirst()
        .map(
            table ->
                stored.with(
                    List.of(new Manifest.Table(0, table.name(), table.topic())),
                    StateNames.initial(Map.of(0, table), Map.of())))
        .orElse(stored);
  }

  /**
   * Compiles the event tables of a pipeline's stored definitions. Returns none if they do not
   * compile, for example because a function's class is missing.
   */
  public static List<EventTable> eventTables(Manifest stored) {
    try {
      return new AdHocDefinitions(stored.definitions())
          .tables(Thread.currentThread().getContextClassLoader());
    } catch (FootfallException | CompileException gone) {
      return List.of();
    }
  }

  /**
   * Compiles the text of a file.
   *
   * @param fileName what messages call the file
   * @param userCode loads the classes that CREATE FUNCTION names
   */
  public static Definitions compile(String text, String fileName, ClassLoader userCode) {
    return FormatCheck.passed(
        compile(text, fileName, userCode, ModelSource.inFolder(Path.of(""))),
        text,
        fileName,
        userCode);
  }

  /** Compiles the text of a file, and reads its models from the given source. */
  public static Definitions compile(
      String text, String fileName, ClassLoader userCode, ModelSource models) {
    try {
      return run(text, fileName, userCode, models).finish(text);
    } catch (CompileException error) {
      throw new DefinitionsException(fileName, error, error);
    }
  }

  /**
   * Compiles text that {@link AdHocDefinitions} generated. Errors have no line number, because the
   * user has never seen that text.
   */
  public static Definitions compileAdHoc(String text, ClassLoader userCode, ModelSource models) {
    try {
      return run(text, "view", userCode, models).finish(text);
    } catch (CompileException error) {
      throw new FootfallException(String.valueOf(error.getMessage()), error);
    }
  }

  static List<EventTable> compileTables(String text, ClassLoader userCode) {
    try {
      return run(text, "event table", userCode, ModelSource.inFolder(Path.of(""))).tables();
    } catch (CompileException error) {
      throw new FootfallException("The pipeline's event table: " + error.getMessage(), error);
    }
  }

  private static DefinitionCompiler run(
      String text, String fileName, ClassLoader userCode, ModelSource models) {
    return DeepStack.run(
        () -> {
          List<Statement> statements = Script.parse(text);
          DefinitionCompiler compiler =
              new DefinitionCompiler(
                  FileSettings.of(statements), fileName, userCode, new UsedModels(models));
          statements.forEach(compiler::add);
          return compiler;
        });
  }

  /** Reads a SQL file as UTF-8, and turns a failure into a message for the user. */
  public static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (NoSuchFileException missing) {
      throw new FootfallException(file + ": there is no such file", missing);
    } catch (CharacterCodingException undecodable) {
      throw new FootfallException(
          file + ": the file is not UTF-8 text; save it as UTF-8", undecodable);
    } catch (IOException unreadable) {
      throw new FootfallException(file + ": the file cannot be read: " + unreadable, unreadable);
    }
  }

  private void add(Statement statement) {
    if (RequestTableCompiler.isOne(statement.tree())) {
      addRequestTable(statement, (SqlCreateTable) statement.tree());
    } else if (statement.tree() instanceof SqlCreateTable table) {
      addTable(statement, table);
    } else if (statement.tree() instanceof SqlCreateView view
        && requests.isReadBy(view.getQuery())) {
      addRequestView(view);
    } else if (statement.tree() instanceof SqlCreateView view) {
      addView(statement, view);
    } else if (statement.tree() instanceof SqlCreateFunction function) {
      functions.declare(statement, function);
      context.planner().declare(statement);
    } else if (!(statement.tree() instanceof SqlSet)) {
      throw new CompileException(
          statement.line(),
          "a definitions file holds only SET, CREATE TABLE, CREATE VIEW and CREATE FUNCTION;"
              + " to store a query, write CREATE VIEW user_profile AS SELECT ...");
    }
  }

  private void addTable(Statement statement, SqlCreateTable declared) {
    relations.requireUnused(declared.getTableName());
    TimeFractions.warn(declared, context.warnings());
    ExpressionCompiler cells =
        new ExpressionCompiler(context.planner(), functions, context.warnings(), false);
    EventTable table =
        new TableCompiler(statement, declared, context.planner(), cells).compile(settings.zone());
    for (EventTable other : tables()) {
      if (Subscription.overlap(other.topic(), table.topic())) {
        throw new CompileException(
            statement.line(),
            "%s reads this topic already, and its records would be stored twice. Declare all the columns there, and split its rows with CREATE TEMPORARY VIEW"
                .formatted(other.name()));
      }
    }
    TableCells added = new TableCells(table, cells, new JoinedCells(cells, functions), userCode);
    tables.add(added);
    relations.addTable(declared.getTableName(), added);
    if (table.keyed()) {
      requests.add(RequestInput.of(added, functions));
    }
  }

  private void addRequestTable(Statement statement, SqlCreateTable declared) {
    relations.reserve(declared.getTableName());
    TimeFractions.warn(declared, context.warnings());
    requests.add(
        declared.getTableName().getSimple(),
        new RequestTableCompiler(statement, declared, context, functions).compile());
  }

  /** Returns the tables so far, each with the joins that the stored views need. */
  private List<EventTable> tables() {
    return tables.stream()
        .map(
            table ->
                table
                    .table()
                    .withJoins(
                        table
                            .joins()
                            .readBy(
                                views.stream()
                                    .flatMap(view -> view.branchesOf(table.table().name()).stream())
                                    .flatMap(Branch::expressions))))
        .toList();
  }

  private void addView(Statement statement, SqlCreateView view) {
    if (tables.isEmpty()) {
      throw new CompileException(
          statement.line(), "declare the event table, with CREATE TABLE, above the views");
    }
    Unsupported.check(view.getQuery());
    Relation query = relations.flatten(view.getQuery()).renamed(view.getFieldList().getList());
    relations.add(view.getViewName(), query);
    Statement validated = RowCasts.hide(statement, view);
    // Compile before Flink validates the view, because our errors are more helpful than Flink's.
    if (!view.isTemporary()) {
      try {
        View stored = new ViewCompiler(context, query).compile(view.getViewName());
        views.add(stored);
        requests.add(RequestInput.of(stored, query, functions));
      } catch (FlinkCompileException inExpression) {
        throw withExactLine(inExpression, validated);
      }
    }
    context.planner().declare(validated);
  }

  /**
   * Flink checks each expression of a request view, but never sees the whole statement. It would
   * refuse valid joins, such as two with the same USING.
   */
  private void addRequestView(SqlCreateView view) {
    SqlIdentifier name = view.getViewName();
    relations.reserve(name);
    RequestQuery query = requests.flatten(view.getQuery()).named(view.getFieldList().getList());
    requests.add(name.getSimple(), query);
    if (!view.isTemporary()) {
      requestViews.add(RequestLayout.compile(name, query, settings.zone()));
    }
  }

  /**
   * Tries to find the exact line of an error that Flink found in one expression. Flink reports an
   * exact position only when it validates the whole statement as it was written.
   */
  private CompileException withExactLine(FlinkCompileException inExpression, Statement statement) {
    try {
      context.planner().declare(statement);
      return inExpression;
    } catch (FlinkCompileException inStatement) {
      return inStatement.line() > statement.line() ? inStatement : inExpression;
    }
  }

  private Definitions finish(String source) {
    if (tables.isEmpty()) {
      throw new CompileException(0, "the file has no event table; declare one with CREATE TABLE");
    } else if (views.isEmpty()) {
      throw new CompileException(
          0,
          "the file has no stored view; add CREATE VIEW user_profile AS SELECT ... GROUP BY user_id");
    }
    return Definitions.of(
            source,
            settings.pipeline(),
            tables(),
            views,
            functions.models().all(),
            context.warnings().all(),
            functions.code())
        .withRequestViews(requestViews);
  }
}
