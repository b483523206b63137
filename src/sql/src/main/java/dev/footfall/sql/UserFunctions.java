package dev.footfall.sql;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.flink.sql.parser.ddl.SqlCreateFunction;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.apache.flink.table.module.CoreModule;

/** The scalar functions that a file declares with {@code CREATE FUNCTION}. */
final class UserFunctions {
  private final ClassLoader userCode;
  private final Map<String, String> classByName = new HashMap<>();

  private final Map<String, String> codeByClass = new HashMap<>();
  private final UsedModels models;

  UserFunctions(ClassLoader userCode, UsedModels models) {
    this.models = models;
    this.userCode = userCode;
  }

  static String nameOf(SqlCreateFunction create) {
    String[] path = create.getFunctionIdentifier();
    return path[path.length - 1].toUpperCase(Locale.ROOT);
  }

  void declare(Statement statement, SqlCreateFunction create) {
    String name = nameOf(create);
    String className = create.getFunctionClassName().getValueAs(String.class);
    if ("PYTHON".equalsIgnoreCase(create.getFunctionLanguage())) {
      throw new CompileException(
          statement.line(), "Python functions are not supported; write it in Java");
    } else if (!create.getResourceInfos().isEmpty()) {
      throw new CompileException(
          statement.line(),
          "USING JAR is not supported; name the jar in the environment variable FOOTFALL_JARS");
    } else if (isTaken(name) || classByName.putIfAbsent(name, className) != null) {
      throw new CompileException(
          statement.line(), "there is a function " + name + " already; choose another name");
    }
    if (!(instantiate(statement, className) instanceof ScalarFunction function)) {
      throw new CompileException(
          statement.line(),
          className + " is not a ScalarFunction, the one kind of function that a file can add");
    } else if (!function.isDeterministic()) {
      throw new CompileException(
          statement.line(),
          className + " is not deterministic, so a replay would give other values");
    }
    codeByClass.put(className, FunctionCode.hash(function.getClass()));
  }

  /**
   * Returns the canonical name of a declared function. It is based on the function's class, so
   * renaming the function does not change any fingerprint.
   */
  Optional<String> canonicalName(SqlCall call) {
    return Optional.ofNullable(classByName.get(Trees.name(call)))
        .filter(className -> call.getOperator() instanceof SqlFunction)
        .map(className -> "class" + SqlText.literal(className));
  }

  /** By class, a hash of each function's code. */
  Map<String, String> code() {
    return codeByClass;
  }

  /** Returns the hashes of the code of the functions that a canonical text calls. */
  String codeIn(String canonical) {
    return new TreeMap<>(codeByClass)
        .entrySet().stream()
            .filter(function -> canonical.contains("class'" + function.getKey() + "'"))
            .map(Map.Entry::getValue)
            .collect(Collectors.joining(" "));
  }

  UsedModels models() {
    return models;
  }

  private boolean isTaken(String name) {
    return Aggregates.named(name).isPresent()
        || new StandIns(models, true).yielding(name).getFunctionDefinition(name).isPresent()
        || CoreModule.INSTANCE.getFunctionDefinition(name).isPresent();
  }

  private UserDefinedFunction instantiate(Statement statement, String className) {
    try {
      return UserDefinedFunctionHelper.instantiateFunction(
          Class.forName(className, true, userCode));
    } catch (ClassNotFoundException | LinkageError missing) {
      throw new CompileException(
          statement.line(),
          "the class "
              + className
              + " cannot be loaded ("
              + missing
              + "); name its jar in the environment variable FOOTFALL_JARS");
    } catch (ValidationException unusable) {
      throw FlinkCompileException.at(statement.line(), unusable);
    }
  }
}
