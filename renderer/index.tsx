import { createRoot } from 'react-dom/client'
import { UserError } from '@shared/errors'
import { App } from './features/shell/app'
import './styles.css'
import { toast } from './ui/toast'

window.addEventListener('unhandledrejection', (event) => {
  if (!(event.reason instanceof UserError)) return
  event.preventDefault()
  toast('bad', event.reason.message)
})

createRoot(document.getElementById('root')!).render(<App />)
