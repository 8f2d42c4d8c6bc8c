import { render } from 'preact';
import { App } from './app';
import './styles/theme.css';
import './styles/base.css';
import './styles/shell.css';
import './styles/chat.css';
import './styles/run.css';
import './styles/flow.css';

render(<App />, document.body);
