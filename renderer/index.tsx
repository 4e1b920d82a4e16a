import './ui/theme.css'
import './ui/controls.css'
