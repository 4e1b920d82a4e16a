#!/usr/bin/env node
import { cacheCompiledCode } from '../util/compile-cache'

cacheCompiledCode()
void import('./run')
