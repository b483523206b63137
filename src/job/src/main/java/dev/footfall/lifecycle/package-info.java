@NullMarked
package dev.footfall.lifecycle;

import org.jspecify.annotations.NullMarked;
