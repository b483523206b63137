@NullMarked
package dev.footfall.pipeline.fill;

import org.jspecify.annotations.NullMarked;
