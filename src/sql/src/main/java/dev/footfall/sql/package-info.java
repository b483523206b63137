/**
 * Compiles a definitions file, starting from {@link dev.footfall.sql.DefinitionCompiler}.
 *
 * <p>Flink parses, validates and types the file, and generates the code of every scalar expression.
 * This package splits each view into expressions over an event, aggregates over windows, and
 * expressions over those aggregates. The compiled definitions never refer to the parser or the
 * planner.
 */
@NullMarked
package dev.footfall.sql;

import org.jspecify.annotations.NullMarked;
