import { serveTasks } from '../util/thread'
import { validate } from './validate'

serveTasks({ validate })
