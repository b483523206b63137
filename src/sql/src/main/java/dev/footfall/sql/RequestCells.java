package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import dev.footfall.scoring.ModelCall;
import dev.footfall.time.Bound;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Compiles the expressions of all the views over one request table. Its row has a cell for anything
 * that any of them could read, and {@link RequestLayout} picks those that one view needs.
 */
final class RequestCells {
  private final String table;
  private final List<Column> request;
  private final Set<String> required;
  private final CompileContext context;
  private final UserFunctions functions;
  private final ExpressionCompiler compiler;
  private final List<RequestCell> cells = new ArrayList<>();

  /** What people are shown for each cell, by its name. */
  private final Map<String, String> shown = new HashMap<>();

  /** The names of the cells that are a stored view's key columns. */
  private final Set<String> viewKeys = new HashSet<>();

  private final Map<String, String> scoresByCall = new HashMap<>();
  private final List<String> given = new ArrayList<>();

  RequestCells(
      String table,
      List<Column> request,
      Set<String> required,
      CompileContext context,
      UserFunctions functions) {
    this.table = table;
    this.request = request;
    this.required = required;
    this.context = context;
    this.functions = functions;
    compiler = new ExpressionCompiler(context.planner(), functions, context.warnings(), false);
    for (Column column : request) {
      addGiven(
          column.name(),
          column.type(),
          "request(" + SqlText.literal(column.name()) + ", " + column.type() + ")");
    }
    addGiven("NOW()", ValueType.INSTANT, "NOW()");
  }

  String table() {
    return table;
  }

  List<Column> request() {
    return request;
  }

  Set<String> required() {
    return required;
  }

  RequestCell cell(int index) {
    return cells.get(index);
  }

  /** Returns the request's physical columns, as a query sees them. */
  List<Relation.Output> columns() {
    return IntStream.range(0, request.size())
        .mapToObj(
            i ->
                new Relation.Output(
                    request.get(i).name(), new SqlIdentifier(given.get(i), SqlParserPos.ZERO), 0))
        .toList();
  }

  /** Returns a name for a cell that is added later, which people will see as the given text. */
  String reserve(String text) {
    String name = "cell$" + shown.size();
    shown.put(name, text);
    return name;
  }

  void add(String name, Traits traits, String canonical, RequestCell cell) {
    compiler.add(name, traits, canonical);
    cells.add(cell);
  }

  /** Adds the cell for a key column of a stored view that is looked up by this key. */
  void addViewKey(String name, List<Expression> key, int column) {
    String canonical = "key(" + column + ", " + digest(key) + ")";
    viewKeys.add(name);
    add(
        name,
        Traits.of(key.get(column).type()),
        canonical,
        new RequestCell.Derived(key, arguments -> new LookedUpKey(arguments, column, canonical)));
  }

  /** Compiles an expression, whose type may be wider than its declared one. */
  Expression compile(SqlNode expression) {
    return compiler.compile(overCells(expression));
  }

  /** Checks an expression that perhaps no output reads, and that is then never compiled. */
  void validate(SqlNode expression) {
    compiler.validate(overCells(expression));
  }

  /** Compiles an output, which has its declared type. */
  Expression compileOutput(SqlNode expression) {
    return compiler.compileStored(overCells(expression));
  }

  ValueType declaredType(Expression compiled) {
    return compiler.traits(compiled).declared();
  }

  /** Writes an expression over the cells for people to read. */
  String readable(SqlNode expression) {
    return SqlText.readable(
        Trees.rewrite(
            expression,
            node ->
                node instanceof SqlIdentifier name
                    ? Optional.ofNullable(shown.get(name.toString()))
                        .map(text -> new SqlIdentifier(text, SqlParserPos.ZERO))
                    : Optional.empty()));
  }

  /** Returns a hash of what the expressions mean, with the code of the functions that they call. */
  String digest(List<Expression> expressions) {
    return CanonicalForm.fingerprint(
        expressions.stream()
            .map(each -> each.canonical() + " " + each.type() + functions.codeIn(each.canonical()))
            .toArray(String[]::new));
  }

  private void addGiven(String text, ValueType type, String canonical) {
    String name = reserve(text);
    given.add(name);
    add(name, Traits.of(type), canonical, new RequestCell.Given());
  }

  /** Replaces what generated code cannot compute, the clock and the models, with cells. */
  private SqlNode overCells(SqlNode expression) {
    return Trees.rewrite(
        expression,
        node -> {
          refuseTestOfViewKey(node);
          return UsedModels.isCall(node) ? Optional.of(score((SqlCall) node)) : clock(node);
        });
  }

  /** In plain SQL this asks whether the view has a row, and here it would never say no. */
  private void refuseTestOfViewKey(SqlNode node) {
    if (node.isA(Set.of(SqlKind.IS_NULL, SqlKind.IS_NOT_NULL))
        && ((SqlCall) node).operand(0) instanceof SqlIdentifier name
        && viewKeys.contains(name.toString())) {
      throw new CompileException(
          node,
          ("%s cannot tell whether a key has events, because a stored view has values for every key."
                  + " Give the view COUNT(*) AS events, and test COALESCE(events, 0) = 0."
                  + " To see whether the key itself is NULL, test the other side of the ON")
              .formatted(readable(node)));
    }
  }

  private SqlNode score(SqlCall call) {
    String hash = functions.models().hash(call);
    String path = call.<SqlLiteral>operand(0).getValueAs(String.class);
    List<Expression> arguments = call.getOperandList().stream().skip(1).map(this::compile).toList();
    String canonical = "score(" + hash + ", " + digest(arguments) + ")";
    String name = scoresByCall.get(path + canonical);
    if (name == null) {
      ModelCall model = open(call, path, arguments);
      functions.models().checkLengths(call, argument -> Optional.of(compile(argument).type()));
      name = reserve(readable(call));
      scoresByCall.put(path + canonical, name);
      add(name, Traits.of(model.type()), canonical, new RequestCell.Scored(path, model, arguments));
    }
    return new SqlIdentifier(name, call.getParserPosition());
  }

  private ModelCall open(SqlCall call, String path, List<Expression> arguments) {
    try {
      return ModelCall.of(
          functions.models().read(path), arguments.stream().map(Expression::type).toList());
    } catch (IllegalArgumentException unusable) {
      throw new CompileException(call, PredictDefinition.complaint(path, unusable));
    }
  }

  private Optional<SqlNode> clock(SqlNode node) {
    String name = Trees.name(node);
    if (name.equals("AGO") || name.equals("TODAY")) {
      return Optional.of(edge(node));
    } else if (name.isEmpty() || ((SqlCall) node).operandCount() > 0) {
      return Optional.empty();
    }
    SqlNode now = new SqlIdentifier(given.get(request.size()), node.getParserPosition());
    return Optional.ofNullable(
        switch (name) {
          case "NOW", "CURRENT_TIMESTAMP", "CURRENT_ROW_TIMESTAMP" -> now;
          case "LOCALTIMESTAMP" -> Trees.cast(now, ValueType.of(ValueType.Kind.TIMESTAMP, 3, 0));
          case "CURRENT_DATE" -> Trees.cast(now, SqlTypeName.DATE);
          case "CURRENT_TIME", "LOCALTIME" -> Trees.cast(now, SqlTypeName.TIME);
          default -> null;
        });
  }

  private SqlNode edge(SqlNode call) {
    Bound bound = TimeBounds.bound(call, false, context.zone());
    String canonical = "AGO(" + bound.length() + ", " + bound.step().millis() + ")";
    String name = reserve(SqlText.readable(call));
    add(
        name,
        Traits.of(ValueType.INSTANT),
        canonical,
        new RequestCell.Derived(
            List.of(compiler.cell(given.get(request.size()))),
            now -> new ClockEdge(now.get(0), bound, canonical)));
    return new SqlIdentifier(name, call.getParserPosition());
  }
}
