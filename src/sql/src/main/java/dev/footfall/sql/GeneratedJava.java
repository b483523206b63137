package dev.footfall.sql;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.codehaus.janino.SimpleCompiler;

/**
 * Tries out the Java that Flink has generated. Flink compiles it only when a task starts, and on a
 * failure prints all of it to standard output.
 */
final class GeneratedJava {
  private GeneratedJava() {}

  static boolean compiles(ExpressionEvaluator evaluator, ClassLoader userCode) {
    SimpleCompiler janino = new SimpleCompiler();
    janino.setParentClassLoader(userCode);
    String source = source(evaluator);
    try {
      janino.cook(source);
      return true;
    } catch (org.codehaus.commons.compiler.CompileException | RuntimeException invalid) {
      return false;
    }
  }

  /** Flink has no method that gives the text, and opening the evaluator would run user code. */
  private static String source(ExpressionEvaluator evaluator) {
    try {
      Object generated = FieldUtils.readField(evaluator, "generatedClass", true);
      return (String) FieldUtils.readField(generated, "splitCode", true);
    } catch (IllegalAccessException failure) {
      throw new IllegalStateException("Flink's generated code cannot be read", failure);
    }
  }
}
