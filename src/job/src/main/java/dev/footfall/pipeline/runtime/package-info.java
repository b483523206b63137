@NullMarked
package dev.footfall.pipeline.runtime;

import org.jspecify.annotations.NullMarked;
